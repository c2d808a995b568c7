/* Nothing of a trial outlives it, not even a daemon that was never traced. */
#pragma once

#include "base/vec.h"

/* Makes cudiag the parent of all orphans from now on, and returns the children that it has. */
struct numbers survivors_adopt(struct arena *arena);
/* Kills its other children with their descendants, and waits a short time for their end. */
void survivors_kill(const struct numbers *earlier_children);
