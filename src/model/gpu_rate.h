/* The rates that --probe=full measures, and which GPU lags behind its like. */
#pragma once

#include "model/probe.h"

struct gpu_rate {
    const char *check, *bus_id;
    const char *kind; /* equal for GPUs that should give the same rate in this check */
    int ordinal;
    double value;
    bool is_reported; /* its check has a warning already, or has failed */

    /* These are not saved. */
    const char *host;
    int64_t time_ns;
    double median; /* of its kind */
};
struct gpu_rates VEC(struct gpu_rate);

/* The evaluations per second that a healthy GPU of this kind gives; NaN if not known. */
double gpu_due_rate(const struct probe_device *device);

/* Those that can be compared. */
struct gpu_rates gpu_rates_of(struct arena *arena, const struct probe *probe);
/* Those far below the median of their kind, unless they are reported. Reorders `rates`. */
struct gpu_rates gpu_rates_outliers(struct arena *arena, struct gpu_rates *rates);

/* "3052 GB/s", "4590 G evaluations/s" */
const char *gpu_rate_words(struct arena *arena, const char *check, double value);
/* "2000 GB/s, 66% of the median of like GPUs (3052 GB/s)" */
const char *gpu_outlier_words(struct arena *arena, const struct gpu_rate *outlier);
