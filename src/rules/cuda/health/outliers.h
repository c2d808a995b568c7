/* The finding of a merged report for GPUs that lag behind those of other runs. */
#pragma once

#include "model/finding.h"
#include "model/gpu_rate.h"

/* There is at least one outlier, and each has its host. */
struct finding health_outliers_finding(struct arena *arena, struct gpu_rates *outliers);
