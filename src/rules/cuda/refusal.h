/* Failures that no failed driver call shows. */
#pragma once

#include "rules/cuda/failure.h"

bool cuda_find_refusal(struct cuda_failure *failure);
/* Those that can only be suspected. */
bool cuda_find_suspicion(struct cuda_failure *failure);
