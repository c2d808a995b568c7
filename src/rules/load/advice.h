/* The fixes that the rules about exec and loading share, for `it->obstacle`. */
#pragma once

#include "rules/writers.h"

/* The changes of environment, and how to make them last or do without them. False if no
 * copy fits. */
bool obstacle_advise_copy(struct context *it);
/* A fix for a file with this flaw. */
void obstacle_advise_repair(struct context *it, const struct copy *file);
