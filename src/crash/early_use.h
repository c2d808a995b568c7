/* A global that was read before its constructor had run. */
#pragma once

#include "crash/fault_path.h"

/* Fills in `crash.early_use`. */
void early_use_examine(struct flow *flow, const struct fault_path *fault_path);
