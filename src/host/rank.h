/* Tells the rank of a process, under the innermost of its launchers. */
#pragma once

#include "model/evidence.h"

struct rank rank_of_self(struct arena *arena);
/* For the processes of a run that this process started. `own` is its rank. */
void rank_tell_started(struct arena *arena, struct evidence *evidence, struct rank own);
/* Likewise for those that it attached to. It reads their ancestors in /proc, which can stall. */
void rank_tell_attached(struct arena *arena, struct evidence *evidence);
/* A name that the ranks of one launch share on this node. It needs this process's parent and
 * descriptors, which a worker lacks. */
const char *rank_launch(struct arena *arena, const struct rank *rank);
enum scheduler rank_scheduler(const struct strings *environment);
