/* A forked child cannot use the CUDA that its parent has started. */
#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/cuda/cuda_words.h"

static void tell_parent(const struct cuda_case *it, const struct cuda_call *start)
{
    SAY(it, "The parent (pid %d) had called cuInit%s%s%s%s before the fork:",
        start->pid ? start->pid : it->process->pid, start->through ? " through " : "",
        start->through ? start->through : "",
        start->constructor_object ? ", in a constructor of " : "",
        start->constructor_object ? path_base(start->constructor_object) : "");
    fault_tell_frames(it->arena, it->finding, &start->backtrace);
}

static void tell(const struct cuda_case *it)
{
    const struct cuda_call *start =
        it->cuda->inherited.name ? &it->cuda->inherited : it->cuda->setups.at;
    const char *starter = start ? cuda_caller_words(it, start) : "its parent";
    HEADLINE(it, "a forked child of %s %s, but %s had initialised CUDA before the fork",
             cuda_program(it), it->call.name ? "used the GPU" : "failed", starter);
    cuda_tell_call(it);
    if (start)
        tell_parent(it, start);
    SAY(it, "The driver's state does not survive fork. Even counting the GPUs initialises it.");
    if (!it->call.name)
        SAY(it, "The child made no driver call. PyTorch refuses before it makes one.");
    cuda_tell_driver(it);
    cuda_tell_actor(it, ACTOR_DEVELOPER);
    ADVISE(it, "fork before the first CUDA call, or have the child exec");
    if (text_starts(path_base(it->process->path), "python"))
        ADVISE(it, "start the workers with multiprocessing.set_start_method(\"spawn\")");
}

CUDA_HOOKS(CAUSE_AFTER_FORK, tell)

const struct rule rule_cuda_after_fork = {
    .id = "cuda-after-fork",
    .rank = RANK_CUDA,
    .summary = "CUDA was used in a child forked after cuInit",
    .explanation =
        "Once a process has called cuInit, CUDA does not work in the children that it forks: "
        "every call there returns \"initialization error\". The call in the parent is often an "
        "innocent one, such as cudaGetDeviceCount or torch.cuda.is_available(), or is made by a "
        "library; the report names it.\n"
        "Fork first and initialise in each child, or start the children with exec.",
    .explain = explain,
    .warn = warn,
};
