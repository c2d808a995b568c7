/* What ties the two copies of a library to a fault. */
#pragma once

#include "crash/duplicates.h"
#include "crash/fault_path.h"

/* Fills in `crash.copies`, after clashes_examine. */
void copies_examine(struct target *target, const struct fault_path *fault_path,
                    const struct duplicate_pairs *pairs);
