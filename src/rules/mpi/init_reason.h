/* The reasons for a failure of MPI_Init that only a knowledge of MPI can tell. */
#pragma once

#include "rules/writers.h"

/* False if none fits. Else it writes the summary, the fact `reason`, evidence and fixes. */
bool init_reason_describe(struct context *it);
bool init_reason_is_known(const struct context *it);
