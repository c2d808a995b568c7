/* Reads a process's rank from the variables that its launcher set. */
#pragma once

#include <stdbool.h>

#include "model/host.h"

struct rank rank_from(struct arena *arena, const struct strings *environment);
/* True for the first rank of this job to ask on this node. The others wait until that one
 * has exited, because their own exit would make the launcher kill it. */
bool rank_claims_probe(struct arena *arena, const struct rank *rank, struct strings *unseen);
