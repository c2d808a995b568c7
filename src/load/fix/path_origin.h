/* Where an entry of a path variable came from: a script, a module or an environment. */
#pragma once

#include "load/load_replay.h"

/* Notes what put `entry` on the variable. `path` is the file that it led to. */
void path_origin_explain(struct load_replay *replay, struct obstacle *obstacle,
                         const char *variable, const char *entry, const char *path);

/* Notes the environment or package that holds the file. */
void path_origin_installation(struct load_replay *replay, struct obstacle *obstacle,
                              const char *path);
/* Notes a script that set the variable for itself alone. */
void path_origin_unexported(struct load_replay *replay, struct obstacle *obstacle,
                            const char *variable);
/* Notes that the limit with this ulimit option was lowered in the run, and by which script. */
void path_origin_limit(struct load_replay *replay, struct obstacle *obstacle, const char *option);

struct dropped {
    const char *folder, *script;
    int line; /* 0 if unknown */
};
struct drops VEC(struct dropped);
/* The entries that the process's ancestors had on the variable, and it has not. */
struct drops path_origin_dropped(struct load_replay *replay, const char *variable);

/* The list with the change's `removed`, `front` and `back` applied; NULL if it is then empty. */
const char *path_origin_edit(struct arena *arena, const char *list, const struct change *change);
/* Adds a change that the process needs, as one of the user's own environment if that reaches it,
 * and else as one to make in the script that stands between. */
void path_origin_change(struct load_replay *replay, struct obstacle *obstacle,
                        struct change change);
