/* At the timeout, the host was waiting for the GPU. */
#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/cuda/cuda_words.h"

/* A wait that is a small part of the run does not show that anything is stuck. */
enum { SHORT_WAIT_FRACTION = 20 };

static const char *kernel_of(const struct cuda_case *it)
{
    const struct cuda_use *cuda = it->cuda;
    if (it->wait && it->wait->kernel &&
        (!cuda->kernels.count || cuda_variable_is_on(it->process, "CUDA_LAUNCH_BLOCKING")))
        return it->wait->kernel;
    return cuda->kernels.count == 1 ? cuda->kernels.at->name : NULL;
}

static void tell_frames(const struct cuda_case *it)
{
    struct frames frames = {0};
    vec_each (frame, &it->process->backtrace)
        vec_add(it->arena, &frames, *frame);
    cuda_mark_plumbing(&frames);
    fault_tell_frames(it->arena, it->finding, &frames);
}

static void tell_wait(const struct cuda_case *it)
{
    const struct cuda_wait *wait = it->wait;
    const struct process *process = it->process;
    int64_t waited = wait && wait->since_ns ? process->end_ns - wait->since_ns : 0;
    SAY(it, "The host was %s %s%s%s.", wait && wait->polling ? "polling with" : "inside",
        wait ? wait->call : "the driver", waited > 0 ? ", and had been for " : "",
        waited > 0 ? text_duration(it->arena, waited) : "");
    tell_frames(it);
    if (waited <= 0 || waited > (process->end_ns - process->start_ns) / SHORT_WAIT_FRACTION)
        return;
    SAY(it, "That wait was short, and %lld earlier ones had ended: it may just need more time.",
        (long long)it->cuda->synchronisations);
    ADVISE(it, "give it a longer --timeout");
}

static void tell(const struct cuda_case *it)
{
    const char *kernel = kernel_of(it);
    HEADLINE(it, "%s ran out of time while waiting for %s%s on the GPU", cuda_program(it),
             kernel ? "kernel " : "its kernels", kernel ? cuda_text(it, kernel) : "");
    tell_wait(it);
    if (!cuda_variable_is_on(it->process, "CUDA_LAUNCH_BLOCKING"))
        cuda_tell_kernels(it, "In flight, the latest last:");
    cuda_tell_driver(it);
    cuda_tell_actor(it, ACTOR_DEVELOPER);
    if (!kernel)
        ADVISE(it, "narrow it to one kernel: run it again with CUDA_LAUNCH_BLOCKING=1");
    ADVISE(it, "look in the kernel for a loop that can miss its end, a barrier that some threads "
               "skip, or a wait for a block or a rank that never comes");
    ADVISE(it, "to see where it stands, build with nvcc -lineinfo and interrupt it in cuda-gdb");
}

CUDA_HOOKS(CAUSE_KERNEL_HANG, tell)

const struct rule rule_cuda_kernel_hang = {
    .id = "cuda-kernel-hang",
    .rank = RANK_CUDA,
    .summary = "at the timeout the host was waiting for the GPU",
    .explanation =
        "When --timeout ran out, a thread was inside a driver call or polling a stream or an "
        "event, and kernels had been launched that were not known to have ended. Such a wait "
        "keeps a CPU core busy, so from outside the program seems to be working.\n"
        "A kernel that never ends looks the same as a slow one. The report says how long the wait "
        "had lasted.",
    .explain = explain,
    .warn = warn,
};
