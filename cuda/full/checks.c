/* A GPU is filled and loaded only if NVML shows that nobody else is on it. */
#include "checks.h"

#include "../holders.h"
#include "../wire.h"
#include "counters.h"
#include "load.h"
#include "memory.h"

/* With less free than this, the probe's own context could starve a job. */
#define AMPLE_BYTES (INT64_C(4) << 30)

/* The memory comes last, when it is warm. That of an integrated GPU is the host's. */
static bool stress(struct grid *grid, void *subject)
{
    struct subject *gpu = subject;
    begin_step(gpu->device.ordinal, "compile");
    if (!pattern_prepare(&gpu->pattern, gpu->driver, &gpu->device))
        return false;
    subject_note_own_memory(gpu);
    return (!subject_is_alone(gpu) || load_test(gpu, grid)) &&
           (gpu->device.is_integrated || !subject_is_alone(gpu) || memory_test(gpu));
}

static void send_attributes(const struct subject *gpu)
{
    subject_send(gpu, READING_IS_INTEGRATED, gpu->device.is_integrated);
    if (gpu->device.clock_khz)
        subject_send(gpu, READING_RATED_MHZ, gpu->device.clock_khz / 1e3);
    if (device_memory_peak(&gpu->device) > 0)
        subject_send(gpu, READING_MEMORY_PEAK, device_memory_peak(&gpu->device));
}

/* A GPU that others may use gets at most what the plain probe would do. */
static void probe_gently(struct subject *gpu, const struct holders *holders)
{
    if (!holders_show_use(holders) ||
        (!device_admits_one_process(&gpu->device) && holders->total - holders->used >= AMPLE_BYTES))
        grid_probe(gpu->driver, &gpu->device, NULL, NULL);
}

void checks_run(struct driver *driver, struct nvml *nvml, int ordinal)
{
    struct subject gpu = {.driver = driver};
    struct holders holders = {0};
    if (!grid_identify(driver, ordinal, &gpu.device))
        return;
    send_attributes(&gpu);
    if (nvml) {
        gpu.nvml = nvml_find(nvml, &gpu.device);
        holders_read(&gpu.nvml, &holders);
        holders_send(&gpu.nvml, ordinal, &holders);
    }
    /* Said before NVML has a chance to crash, after which the GPU would get another turn. */
    if (holders_show_use(&holders))
        send_number(PROBE_RECORD_SPARED, ordinal, PROBE_SPARED_IN_USE);
    if (nvml)
        counters_send(&gpu);
    if (!holders.has_memory)
        send_number(PROBE_RECORD_SPARED, ordinal, PROBE_SPARED_USE_UNKNOWN);
    if (!holders.has_memory || holders_show_use(&holders)) {
        probe_gently(&gpu, &holders);
        return;
    }
    grid_probe(driver, &gpu.device, stress, &gpu);
    /* The tests may have raised them. */
    begin_step(ordinal, PROBE_NVML_STEP);
    counters_send(&gpu);
}
