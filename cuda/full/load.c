/* The kernel is deterministic, so each grid is compared bit for bit with the one that the CPU has
 * checked. Rate and clock are those of the second half, when power and heat have had effect. */
#include "load.h"

#include <math.h>
#include <sys/param.h>

#include "../wire.h"

#define LOAD_S 4.0
#define BATCH_S 0.05
/* For a driver whose events tell no time. */
#define WALL_LIMIT_NS INT64_C(8000000000)

enum { BATCH_LIMIT = 200, REASON_BITS = 16, CLOCK_SM = 1, TEMPERATURE_GPU = 0 };

struct stretch {
    double seconds, launches;
    int clock_samples, reason_samples, reason_counts[REASON_BITS];
    double clock_sum_mhz;
    unsigned hottest, most_milliwatts;
};

static void sample(const struct nvml_gpu *gpu, struct stretch *stretch)
{
    unsigned mhz = 0, celsius = 0, milliwatts = 0;
    unsigned long long reasons = 0;
    if (!gpu->board)
        return;
    stretch->clock_samples += NVML_CALL(gpu->nvml, DeviceGetClockInfo, gpu->board, CLOCK_SM, &mhz);
    stretch->clock_sum_mhz += mhz;
    if (NVML_CALL(gpu->nvml, DeviceGetTemperature, gpu->board, TEMPERATURE_GPU, &celsius))
        stretch->hottest = MAX(stretch->hottest, celsius);
    if (NVML_CALL(gpu->nvml, DeviceGetPowerUsage, gpu->board, &milliwatts))
        stretch->most_milliwatts = MAX(stretch->most_milliwatts, milliwatts);
    if (!NVML_CALL(gpu->nvml, DeviceGetCurrentClocksEventReasons, gpu->board, &reasons) &&
        !NVML_CALL(gpu->nvml, DeviceGetCurrentClocksThrottleReasons, gpu->board, &reasons))
        return;
    stretch->reason_samples++;
    for (int bit = 0; bit < REASON_BITS; bit++)
        stretch->reason_counts[bit] += (int)(reasons >> bit & 1);
}

/* NVML also reports a hardware slowdown for the moment in which a clock changes. */
static unsigned lasting_reasons(const struct stretch *stretch)
{
    unsigned reasons = 0;
    for (int bit = 0; bit < REASON_BITS; bit++)
        if (2 * stretch->reason_counts[bit] > stretch->reason_samples)
            reasons |= 1U << bit;
    return reasons;
}

/* NVML is asked while the batch runs. */
static bool run_batch(struct subject *gpu, struct grid *grid, uintptr_t reference, int launches,
                      struct stretch *stretch)
{
    struct buffer energy = {grid->job.energy, job_bytes(&grid->job)};
    double seconds = 0;
    bool runs = timer_start(&gpu->pattern.timer);
    for (int i = 0; runs && i < launches; i++)
        runs = job_poison(gpu->driver, &grid->job) &&
               job_launch(gpu->driver, &grid->job, &grid->kernel) &&
               pattern_compare(&gpu->pattern, energy, reference);
    if (!runs || !timer_stop(&gpu->pattern.timer))
        return false;
    sample(&gpu->nvml, stretch);
    runs = timer_read(&gpu->pattern.timer, &seconds);
    stretch->seconds += seconds;
    stretch->launches += launches;
    return runs;
}

static bool run_half(struct subject *gpu, struct grid *grid, uintptr_t reference,
                     struct stretch *stretch)
{
    double launches = BATCH_S * grid->evals_per_second / job_evals(&grid->job);
    int64_t deadline_ns = now_ns() + WALL_LIMIT_NS / 2;
    while (stretch->seconds < LOAD_S / 2 && now_ns() < deadline_ns && subject_is_alone(gpu))
        if (!run_batch(gpu, grid, reference, (int)fmin(ceil(launches + 1e-9), BATCH_LIMIT),
                       stretch))
            return false;
    return true;
}

static void send_conditions(const struct subject *gpu, const struct stretch *stretch)
{
    if (stretch->clock_samples)
        subject_send(gpu, READING_CLOCK_MHZ, stretch->clock_sum_mhz / stretch->clock_samples);
    if (stretch->reason_samples)
        subject_send(gpu, READING_CLOCK_REASONS, lasting_reasons(stretch));
    if (stretch->hottest)
        subject_send(gpu, READING_CELSIUS, stretch->hottest);
    if (stretch->most_milliwatts)
        subject_send(gpu, READING_WATTS, stretch->most_milliwatts / 1e3);
}

bool load_test(struct subject *gpu, struct grid *grid)
{
    struct stretch first = {0}, second = {0};
    uintptr_t reference = 0;
    size_t bytes = job_bytes(&grid->job);
    double wrong_words = 0;
    begin_step(gpu->device.ordinal, "load");
    if (!DRIVER_CALL(gpu->driver, cuMemAlloc, &reference, bytes) ||
        !DRIVER_CALL(gpu->driver, cuMemcpyDtoD, reference, grid->job.energy, bytes) ||
        !run_half(gpu, grid, reference, &first) || !run_half(gpu, grid, reference, &second) ||
        !pattern_count_wrong(&gpu->pattern, &wrong_words))
        return false;
    subject_send(gpu, READING_LOAD_GRIDS, first.launches + second.launches);
    subject_send(gpu, READING_LOAD_SECONDS, first.seconds + second.seconds);
    subject_send(gpu, READING_LOAD_WRONG, wrong_words);
    if (subject_is_alone(gpu) && second.seconds > 0) {
        subject_send(gpu, READING_LOAD_RATE,
                     second.launches * job_evals(&grid->job) / second.seconds);
        send_conditions(gpu, &second);
    }
    return DRIVER_CALL(gpu->driver, cuMemFree, reference);
}
