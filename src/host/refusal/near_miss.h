/* The file that was probably meant, where a path leads to none. */
#pragma once

#include "host/claim.h"
#include "model/process.h"

/* Adds to the call's refusals. Its path must be known in full. */
void near_miss_find(struct arena *arena, struct claims *claims, const struct process *process,
                    struct failed_call *call);
