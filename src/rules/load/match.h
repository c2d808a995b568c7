/* Which rule about exec and loading speaks, and of which obstacle. */
#pragma once

#include "rules/writers.h"

/* Whether the obstacle that answers the question is of this kind: the one that stopped the program,
 * or for a warning one that it survived. Sets `it->obstacle`, the subject, facts and caveats. */
bool obstacle_match(struct context *it, enum obstacle_kind kind);
