/* A driver error that no more specific rule explains, and that the program did not get over. */
#include "base/text.h"
#include "rules/cuda/words.h"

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
    {CUDA_OUT_OF_RESOURCES,
     "use fewer threads in a block, or bound the kernel's registers with __launch_bounds__"},
    {CUDA_LAUNCH_TIMEOUT, "shorten the kernel, or use a GPU that drives no display"},
};

static void describe_launch(struct context *it)
{
    const struct cuda_call *call = &it->cuda->call;
    add_evidence(
        it, "The launch asked for %lld block%s of %lld threads, with %lld bytes of shared memory.",
        (long long)call->blocks, text_plural(call->blocks), (long long)call->amount,
        (long long)call->shared_bytes);
    if (call->result != CUDA_INVALID_VALUE)
        return;
    if (call->amount > BLOCK_LIMIT)
        add_fix(it, "use at most %d threads in a block", BLOCK_LIMIT);
    else if (!call->blocks || !call->amount)
        add_fix(it, "skip the launch when there is no work: no dimension may be 0");
    else if (call->shared_bytes > DEFAULT_SHARED_LIMIT)
        add_fix(
            it,
            "allow more than 48 KiB with cudaFuncAttributeMaxDynamicSharedMemorySize, or use less");
}

static enum actor describe_memory(struct context *it)
{
    int64_t limit = cuda_address_limit(it->cuda);
    if (it->cuda->call.amount > 0)
        add_evidence(it, "It asked for %s.", text_size(it->arena, it->cuda->call.amount));
    add_fix(it, "make the problem smaller, or see in nvidia-smi what else holds the GPU's memory");
    if (limit > 0)
        add_fix(it, "raise ulimit -v, now %s: the GPU's memory counts against it too",
                text_size(it->arena, limit));
    return ACTOR_USER;
}

static enum actor describe_details(struct context *it)
{
    if (it->cuda->call.file)
        add_evidence(it, "The file was %s.", brief(it, it->cuda->call.file));
    if (text_starts(it->cuda->call.name, "cuLaunchKernel") || it->cuda->call.blocks)
        describe_launch(it);
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i].error == it->cuda->call.result)
            add_fix(it, "%s", hints[i].advice);
    return it->cuda->call.result == CUDA_OUT_OF_MEMORY ? describe_memory(it) : ACTOR_DEVELOPER;
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_OTHER))
        return false;
    const struct cuda_call *call = &it->cuda->call;
    set_summary(it, "%s failed with %s in %s", call->name, cuda_error_words(it, call->result),
                cuda_program(it));
    cuda_describe_call(it);
    add_to_key(it, call->name);
    add_to_key(it, decimal(it, call->result));
    add_key_fact(it, "kernel", call->kernel);
    enum actor actor = describe_details(it);
    cuda_describe_driver(it);
    cuda_describe_actor(it, actor);
    if (!it->finding.fix.count)
        add_fix(it, "check what %s passes to %s", cuda_caller_words(it, call),
                call->through ? call->through : call->name);
    return true;
}

const struct rule rule_cuda_call_failed = {
    .id = "cuda-call-failed",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_DEVELOPER,
    .summary = "a driver call failed, and the program gave up",
    .explanation = "The driver returned an error that no other finding covers, the program did not "
                   "get over it, and it then ended with a failure. The report gives the call, its "
                   "callers and what it asked for.\n"
                   "Errors that healthy programs get are left out: those of queries, those at "
                   "exit, and those after which the same call or another kernel succeeded.",
};
