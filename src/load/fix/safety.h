/* A fix is unsafe if it has the user run code that another ordinary user can change. Each of these
 * gives the reason in words, or NULL. */
#pragma once

#include "load/load_replay.h"

/* What the change adds to a search path: its folders, and all the code in them. */
const char *safety_of_change(struct load_replay *replay, const struct change *change);
/* The objects of `link` that `before` lacks, and their run paths. `before` may be NULL. */
const char *safety_of_load(struct load_replay *replay, struct link_map *link,
                           const struct link_map *before);
/* A program or script, with its interpreter, loader and libraries. */
const char *safety_of_program(struct load_replay *replay, const char *path);

/* Records that a fix which names this file or module is unsafe, unless `reason` is NULL. */
void safety_note(struct load_replay *replay, struct obstacle *obstacle, const char *subject,
                 const char *reason);
/* Does so for each file in the obstacle that a rule may recommend. */
void safety_note_files(struct load_replay *replay, struct obstacle *obstacle);
