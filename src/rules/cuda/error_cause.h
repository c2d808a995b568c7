/* What one error of the driver means, given the node and the probe. */
#pragma once

#include "rules/cuda/failure.h"

enum cuda_cause cuda_cause_of(const struct cuda_failure *failure, const struct cuda_call *call);
