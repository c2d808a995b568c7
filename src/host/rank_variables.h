/* What the variables of a process and of its parent say of its rank. */
#pragma once

#include "model/host.h"

/* A process, as far as its rank goes. */
struct rank_holder {
    int pid;
    const char *name; /* of its program, or the title that a daemon gave itself; may be NULL */
    struct strings environment;
    struct strings arguments; /* needed only of a launcher's helper */
    bool has_terminal;
    struct rank rank;
};

bool rank_variables_exist(const struct strings *environment);
/* Whether rank_variables_decide will read the parent's rank. */
bool rank_variables_may_inherit(const struct rank_holder *process,
                                const struct rank_holder *parent);
struct rank rank_variables_decide(struct arena *arena, const struct rank_holder *process,
                                  const struct rank_holder *parent);
/* A variable's value as a count; -1 if it is none. */
int rank_variables_number(const struct strings *environment, const char *name);
