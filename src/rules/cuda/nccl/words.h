/* What is said of a failed call of NCCL, wherever it is told. */
#pragma once

#include "rules/writers.h"

/* "ncclInvalidUsage (5)" */
const char *nccl_error_words(struct context *it, const struct nccl_failure *failure);
/* Evidence: the warnings of the work that failed. False if there are none. */
bool nccl_quote_warnings(struct context *it, const struct nccl_failure *failure);
/* For a verdict that names no cause. */
void nccl_add_leads(struct context *it);
