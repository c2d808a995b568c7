/* What findings say when memory is short: the request, and who has the rest. */
#pragma once

#include "rules/cuda/memory/holders.h"
#include "rules/writers.h"

/* For the shortage that it->cuda is about. */
struct holders shortage_holders(const struct cuda_failure *failure);
/* "python (pid 7, user ann) holds 26.4 GiB of the GPU's 79.6 GiB" */
const char *shortage_words(struct context *it, const struct holders *holders);
/* Evidence: what was asked for, what the process had, and what the others had. */
void shortage_describe(struct context *it, const struct holders *holders);
/* Evidence and fixes for a refusal that no other process is to blame for. Returns who can act. */
enum actor shortage_explain_own(struct context *it);
