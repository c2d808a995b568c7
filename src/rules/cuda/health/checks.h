/* What the rules say of the checks of --probe=full. */
#pragma once

#include "model/gpu_rate.h"
#include "rules/writers.h"

/* "GPU 1 (0000:3B:00.0)" */
const char *health_gpu_words(struct context *it, int ordinal, const char *bus_id);
/* The facts of one GPU's check, and the key. `check` may be NULL. */
void health_identify(struct context *it, int ordinal, const char *bus_id, const char *check);
/* The fix for that check, unless the finding has it. */
void health_advise(struct context *it, const char *check);

/* Writes the summary, evidence and fixes of the checks with this status. False if there is none. */
bool health_describe_checks(struct context *it, enum check_status status);
/* For a probe that has failed: like that, or else the evidence and facts of the GPUs at fault.
 * Returns whether it has written the summary. */
bool health_describe_failure(struct context *it);
