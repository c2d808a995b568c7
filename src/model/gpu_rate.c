/* Of an even number the median is the upper one, so that one of two GPUs can be the outlier. */
#include "model/gpu_rate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The kernel takes 4.25 float32 operations for each evaluation. Before capability 8.6 there are
 * only four lanes for those to each special-function unit, so that the peak is out of reach. */
double gpu_due_rate(const struct probe_device *device)
{
    enum { FIRST_WITH_EIGHT_LANES = 86 };
    return device->peak_evals_per_second *
           (probe_capability(device) < FIRST_WITH_EIGHT_LANES ? 0.8 : 1);
}

/* The part of the median that a healthy GPU reaches; 0 for a check that is not compared. Chips
 * differ in the clock that they hold at their power cap, and slots in their distance from the CPU.
 */
static double least_part(const char *check)
{
    static const struct {
        const char *check;
        double part;
    } parts[] = {{CHECK_MEMORY_BANDWIDTH, 0.85},
                 {CHECK_LOAD_RATE, 0.8},
                 {CHECK_PEER_BANDWIDTH, 0.7},
                 {CHECK_HOST_TO_DEVICE, 0.45},
                 {CHECK_DEVICE_TO_HOST, 0.45}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (text_equal(parts[i].check, check))
            return parts[i].part;
    return 0;
}

static const char *kind_of(struct arena *arena, const struct probe_device *device,
                           const struct gpu_check *check)
{
    return arena_printf(arena, "%s/%d/%.3g/%s", device->name, device->multiprocessors,
                        isfinite(check->expected) ? check->expected : 0,
                        check->setting ? check->setting : "");
}

struct gpu_rates gpu_rates_of(struct arena *arena, const struct probe *probe)
{
    struct gpu_rates rates = {0};
    vec_each (device, &probe->devices)
        vec_each (check, &device->checks)
            if (device->name && check->value > 0 && least_part(check->name) > 0)
                vec_add(arena, &rates,
                        {.check = check->name,
                         .bus_id = device->bus_id,
                         .kind = kind_of(arena, device, check),
                         .ordinal = device->ordinal,
                         .value = check->value,
                         .is_reported = check->status > CHECK_OK});
    return rates;
}

static int compare_kinds(const struct gpu_rate *one, const struct gpu_rate *other)
{
    int order = strcmp(one->check, other->check);
    return order ? order : strcmp(one->kind, other->kind);
}

static int by_kind_and_value(const void *left, const void *right)
{
    const struct gpu_rate *one = left, *other = right;
    int order = compare_kinds(one, other);
    return order ? order : (one->value > other->value) - (one->value < other->value);
}

struct gpu_rates gpu_rates_outliers(struct arena *arena, struct gpu_rates *rates)
{
    struct gpu_rates outliers = {0};
    if (rates->count)
        qsort(rates->at, rates->count, sizeof *rates->at, by_kind_and_value);
    for (size_t first = 0, end = 0; first < rates->count; first = end) {
        while (end < rates->count && compare_kinds(&rates->at[first], &rates->at[end]) == 0)
            end++;
        for (struct gpu_rate *rate = rates->at + first; rate < rates->at + end; rate++) {
            rate->median = rates->at[first + (end - first) / 2].value;
            if (!rate->is_reported && rate->value < least_part(rate->check) * rate->median)
                vec_add(arena, &outliers, *rate);
        }
    }
    return outliers;
}

const char *gpu_rate_words(struct arena *arena, const char *check, double value)
{
    return arena_printf(arena, value >= 100e9 ? "%.0f %s" : "%.3g %s", value / 1e9,
                        text_equal(check, CHECK_LOAD_RATE) ? "G evaluations/s" : "GB/s");
}

const char *gpu_outlier_words(struct arena *arena, const struct gpu_rate *outlier)
{
    return arena_printf(arena, "%s, %.0f%% of the median of like GPUs (%s)",
                        gpu_rate_words(arena, outlier->check, outlier->value),
                        100 * outlier->value / outlier->median,
                        gpu_rate_words(arena, outlier->check, outlier->median));
}
