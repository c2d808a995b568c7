/* Runs cudiag-probe until every GPU has had its turn, and sums up. */
#include "gpu/probe.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/progress_line.h"
#include "base/text.h"
#include "gpu/probe_full.h"
#include "host/cuda_tool.h"

/* A GPU whose turn NVML has spoilt gets another, without NVML. */
static void run_in_turn(const struct probe_reader *reader, const struct probe_request *request)
{
    for (int first = 0, hangs = 0;;) {
        struct probe_task task = probe_task(reader, PROBE_TASK_GRIDS, first);
        probe_tasks_run(request, &task, 1);
        const struct probe_device *failed = task.reader.device;
        bool again = probe_task_ended_in_nvml(&task);
        if (!failed ||
            (!again && (failed == vec_last(&reader->probe->devices) ||
                        (failed->fault.cause == PROBE_HANG && ++hangs == PROBE_HANG_LIMIT))))
            return;
        first = failed->ordinal + !again;
    }
}

static enum probe_status status_of(enum probe_cause cause)
{
    if (cause == PROBE_NO_FAULT)
        return PROBE_OK;
    return cause < PROBE_BAD_LIBRARY ? PROBE_SKIPPED : PROBE_FAILED;
}

/* A GPU is ok only with a result to show for it. */
static void sum_up_device(struct probe_device *device)
{
    if (device->fault.cause == PROBE_NO_FAULT && isnan(device->relative_error)) {
        device->fault.cause = PROBE_NOT_REACHED;
        device->reason = "the probe ended before this GPU's turn";
    }
    device->status = status_of(device->fault.cause);
}

/* The first GPU that failed gives the node's status; else the driver; else one that was skipped. */
static void sum_up(struct arena *arena, struct probe *probe)
{
    vec_each_reversed (device, &probe->devices) {
        sum_up_device(device);
        if (device->status == PROBE_FAILED || (device->fault.cause && !probe->fault.cause)) {
            probe->fault = device->fault;
            probe->reason = arena_printf(arena, "GPU %d: %s", device->ordinal, device->reason);
        }
    }
    probe->status = status_of(probe->fault.cause);
}

void probe_run(struct arena *arena, const struct probe_request *request, struct probe *probe)
{
    *probe = (struct probe){.attempted = true, .full = request->is_full};
    struct strings environment =
        strings_of(arena, request->environment ? request->environment : environ);
    struct probe_reader reader = {
        .arena = arena,
        .probe = probe,
        .libcuda = request->libcuda ? request->libcuda : "libcuda.so.1",
        /* The tool would never attach to the probe, nor is our kernel what its user asks about. */
        .environment = cuda_tool_removed(arena, &environment)};
    /* With SIGCHLD ignored, as some launchers leave it, no ending could be collected. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    (request->is_full ? probe_full_run : run_in_turn)(&reader, request);
    if (request->shows_progress)
        progress_line_clear();
    sigaction(SIGCHLD, &inherited, NULL);
    sum_up(arena, probe);
}
