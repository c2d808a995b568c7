/* The order of the checks is that of the report. */
#include "gpu/health/health.h"

#include "base/text.h"
#include "gpu/health/checks.h"
#include "model/gpu_rate.h"

static void adopt_failure(struct arena *arena, struct probe_device *device)
{
    vec_each (check, &device->checks)
        if (check->status == CHECK_FAILED && device->fault.cause < PROBE_BAD_LIBRARY) {
            device->fault = (struct probe_fault){.cause = PROBE_FAILED_CHECK, .step = check->name};
            device->reason = arena_printf(arena, "%s: %s", check->name, check->summary);
        }
}

/* A GPU can be lost before the copies, or during them. */
static void check_reachable(const struct gpu_exam *exam)
{
    vec_each (check, &exam->device->checks)
        if (text_equal(check->name, CHECK_REACHABLE))
            return;
    if (exam->readings[READING_IS_LOST] > 0)
        exam_add(exam, CHECK_REACHABLE, CHECK_FAILED,
                 "NVML says that it is off the bus, or needs a reset");
}

/* The plain probe's remark on the rate gives way to the checks. */
void health_check_gpus(struct arena *arena, struct probe *probe,
                       const struct gpu_readings *readings)
{
    vec_each (device, &probe->devices) {
        const struct gpu_exam exam = {arena, probe, device, readings[device->ordinal].at};
        if (!device->fault.cause)
            device->reason = NULL;
        check_reachable(&exam);
        check_load(&exam);
        check_memory(&exam);
        adopt_failure(arena, device);
    }
}

static void mark_outlier(struct arena *arena, struct probe *probe, const struct gpu_rate *outlier)
{
    vec_each (check, &probe->devices.at[outlier->ordinal].checks)
        if (text_equal(check->name, outlier->check)) {
            check->status = CHECK_WARNING;
            check->summary =
                arena_printf(arena, "%s on this node", gpu_outlier_words(arena, outlier));
        }
}

void health_check_copies(struct arena *arena, struct probe *probe,
                         const struct gpu_readings *readings)
{
    vec_each (device, &probe->devices) {
        const struct gpu_exam exam = {arena, probe, device, readings[device->ordinal].at};
        check_reachable(&exam);
        check_host_link(&exam);
        if (probe->devices.count > 1) {
            check_peer_copies(&exam);
            check_peer_bandwidth(&exam);
        }
        adopt_failure(arena, device);
    }
    struct gpu_rates rates = gpu_rates_of(arena, probe),
                     outliers = gpu_rates_outliers(arena, &rates);
    vec_each (outlier, &outliers)
        mark_outlier(arena, probe, outlier);
}
