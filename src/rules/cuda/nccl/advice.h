/* The evidence and the fix for each reason why NCCL fails. */
#pragma once

#include "rules/cuda/nccl/reason.h"
#include "rules/writers.h"

/* Returns the reason in words, for the summary. Sets the fact `reason`, the key and the actor. NULL
 * for NCCL_REASON_OTHER. */
const char *nccl_advise(struct context *it, const struct nccl_case *found);
