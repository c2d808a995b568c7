/* The obstacles that have been found in one process. */
#pragma once

#include "load/load_replay.h"

struct detection {
    struct load_replay *replay;
    struct obstacles obstacles;
    struct VEC(int) calls; /* for each: the dlopen that met it or loaded its object, or AT_START */
};

void detection_add(struct detection *detection, struct obstacle obstacle, enum occasion occasion,
                   int call);
/* What followed the call at this index. */
struct attempt detection_attempt(const struct process *process, int call);
