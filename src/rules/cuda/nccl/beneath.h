/* What the rules about CUDA need to know of NCCL. */
#pragma once

#include "rules/cuda/failure.h"
#include "rules/tie.h"

/* Where a failure of NCCL ended the process, an error of the driver has a tie only through that.
 * False if none did. `error` is the driver's, and `call` may have no name. */
bool nccl_decides_tie(const struct process *process, const struct cuda_call *call, int error,
                      enum cuda_cause cause, enum tie *tie);
/* Evidence for a finding about CUDA: the call of NCCL that failed for it, if one did. */
void nccl_describe_above(struct context *it);
