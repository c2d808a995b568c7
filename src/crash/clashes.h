/* Symbols that have two definitions, and their part in a fault. */
#pragma once

#include "crash/fault_path.h"

/* Fills in `crash.clashes`. */
void clashes_examine(struct flow *flow, const struct fault_path *fault_path);
