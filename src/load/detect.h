/* Finding the obstacles that a process met, or would meet. */
#pragma once

#include "load/load_replay.h"

struct detection {
    struct load_replay *replay;
    struct obstacles obstacles;
    struct VEC(int) calls; /* for each: the dlopen that met it or loaded its object, or AT_START */
};

void detect_add(struct detection *detection, struct obstacle obstacle, enum occasion occasion,
                int call);
/* What followed the call at this index. */
struct attempt detect_attempt(const struct process *process, int call);

/* In the process's own exec. Returns whether there was one. */
bool detect_in_exec(struct detection *detection);
/* In the script that it interpreted, and in the programs that it tried to run. */
void detect_in_commands(struct detection *detection);
/* At start-up. With `thorough`, versions and symbols are checked too. */
void detect_at_start(struct detection *detection, struct link_map *link, bool thorough);
/* In dlopen, dlsym and lazy binding. */
void detect_later(struct detection *detection);
