/* Time alone proves nothing: the run may be blocked, or the node busy. */
#include "trace/trial/watch.h"

#include <sys/param.h>

#include "base/clock.h"

enum { POLL_MS = 100, LEAST_GPU_CALLS = 2 };

/* A parent's count includes the children that it has waited for. */
static int64_t cpu_used(const struct tracer *tracer)
{
    int64_t total = 0;
    EACH_TRACEE (tracee, tracer)
        total += proc_cpu_ns(tracee->process.pid);
    vec_each (process, &tracer->released)
        total += proc_cpu_ns(process->pid);
    return total;
}

static bool is_over_or_interrupted(struct supervisor *supervisor)
{
    return supervisor_run_is_over(supervisor) || supervisor->tracer.evidence->interrupted;
}

static bool lasts_until(struct supervisor *supervisor, int64_t time_ns)
{
    return !supervisor_watch(supervisor, is_over_or_interrupted,
                             supervisor->tracer.origin_ns + time_ns);
}

bool trial_watch(struct supervisor *supervisor, struct trial_limits *trial)
{
    const struct tracer *tracer = &supervisor->tracer;
    int64_t timeout_ns = tracer->request->timeout_ns;
    if (!lasts_until(supervisor, trial->work_from_ns))
        return supervisor_run_is_over(supervisor);
    int64_t before_ns = cpu_used(tracer), look_ns = trial->least_ns;
    /* A host thread may sleep while its kernels run. */
    uint64_t gpu_before = tracer_gpu_work(tracer);
    while (lasts_until(supervisor, look_ns)) {
        trial->cpu_ns = MAX(trial->cpu_ns, cpu_used(tracer) - before_ns);
        trial->used_gpu = tracer_gpu_work(tracer) >= gpu_before + LEAST_GPU_CALLS;
        if (trial->cpu_ns >= trial->enough_cpu_ns || look_ns >= timeout_ns)
            break;
        look_ns = MIN(tracer_now(tracer) + POLL_MS * NS_PER_MS, timeout_ns);
    }
    return supervisor_run_is_over(supervisor);
}
