/* A driver error that no more specific rule explains, and that the program did not get over. */
#include "base/text.h"
#include "rules/cuda/cuda_words.h"

enum { BLOCK_LIMIT = 1024, DEFAULT_SHARED_LIMIT = 48 * 1024 };

static const struct {
    int error;
    const char *advice;
} hints[] = {
    {CUDA_NOT_INITIALIZED, "call cuInit before any other driver function"},
    {CUDA_INVALID_CONTEXT, "make a context current on this thread first"},
    {CUDA_INVALID_IMAGE, "pass the driver a whole cubin or fatbin, or PTX that ends with a NUL"},
    {CUDA_INVALID_PTX, "see what is wrong with the PTX: ptxas reports the line"},
    {CUDA_FILE_NOT_FOUND, "check the module's path, which is taken from the working directory"},
    {CUDA_INVALID_HANDLE, "check that the handle was made, on this GPU, and not yet destroyed"},
    {CUDA_NOT_FOUND, "check the name: a C++ kernel's is mangled unless it is extern \"C\""},
    {CUDA_OUT_OF_RESOURCES, "use fewer threads in a block, or bound the kernel's registers with "
                            "__launch_bounds__"},
    {CUDA_LAUNCH_TIMEOUT, "shorten the kernel, or use a GPU that drives no display"},
};

static void tell_launch(const struct cuda_case *it)
{
    const struct cuda_call *call = &it->call;
    SAY(it, "The launch asked for %lld block%s of %lld threads, with %lld bytes of shared memory.",
        (long long)call->blocks, text_plural(call->blocks), (long long)call->amount,
        (long long)call->shared_bytes);
    if (call->result != CUDA_INVALID_VALUE)
        return;
    if (call->amount > BLOCK_LIMIT)
        ADVISE(it, "use at most %d threads in a block", BLOCK_LIMIT);
    else if (!call->blocks || !call->amount)
        ADVISE(it, "skip the launch when there is no work: no dimension may be 0");
    else if (call->shared_bytes > DEFAULT_SHARED_LIMIT)
        ADVISE(it, "allow more than 48 KiB with cudaFuncAttributeMaxDynamicSharedMemorySize, or "
                   "use less");
}

static enum actor tell_memory(const struct cuda_case *it)
{
    int64_t limit = cuda_address_limit(it);
    if (it->call.amount > 0)
        SAY(it, "It asked for %s.", text_size(it->arena, it->call.amount));
    ADVISE(it, "make the problem smaller, or see in nvidia-smi what else holds the GPU's memory");
    if (limit > 0)
        ADVISE(it, "raise ulimit -v, now %s: the GPU's memory counts against it too",
               text_size(it->arena, limit));
    return ACTOR_USER;
}

static enum actor tell_details(const struct cuda_case *it)
{
    if (it->call.file)
        SAY(it, "The file was %s.", cuda_text(it, it->call.file));
    if (text_starts(it->call.name, "cuLaunchKernel") || it->call.blocks)
        tell_launch(it);
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i].error == it->call.result)
            ADVISE(it, "%s", hints[i].advice);
    return it->call.result == CUDA_OUT_OF_MEMORY ? tell_memory(it) : ACTOR_DEVELOPER;
}

static void tell(const struct cuda_case *it)
{
    const struct cuda_call *call = &it->call;
    HEADLINE(it, "%s failed with %s in %s", call->name, cuda_error_words(it, call->result),
             cuda_program(it));
    cuda_tell_call(it);
    enum actor actor = tell_details(it);
    cuda_tell_driver(it);
    cuda_tell_actor(it, actor);
    if (!it->finding->fix.count)
        ADVISE(it, "check what %s passes to %s", cuda_caller_words(it, call),
               call->through ? call->through : call->name);
}

CUDA_HOOKS(CAUSE_OTHER, tell)

const struct rule rule_cuda_call_failed = {
    .id = "cuda-call-failed",
    .rank = RANK_CUDA,
    .summary = "a driver call failed, and the program gave up",
    .explanation =
        "The driver returned an error that no other finding covers, the program did not get over "
        "it, and it then ended with a failure. The report gives the call, its callers and what it "
        "asked for.\n"
        "Errors that healthy programs get are left out: those of queries, those at exit, and "
        "those after which the same call or another kernel succeeded.",
    .explain = explain,
    .warn = warn,
};
