/* Which rule about CUDA speaks. */
#pragma once

#include "rules/cuda/failure.h"
#include "rules/writers.h"

/* Whether the failure that answers the question has this cause. Sets `it->cuda`, facts and
 * caveats, and for a cause that lies with the driver, the subject. */
bool cuda_match(struct context *it, enum cuda_cause cause);
