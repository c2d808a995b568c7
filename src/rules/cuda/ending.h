/* The tie between a failure of CUDA and the end of the process. */
#pragma once

#include "rules/cuda/failure.h"

/* Whether it is what ended the process, or would end it. */
bool cuda_failure_is_decisive(const struct cuda_failure *failure);
