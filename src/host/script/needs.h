/* What a script takes from its environment: the variables that it expands, and the commands that it
 * looks for on PATH. */
#pragma once

#include "base/map.h"
#include "model/process.h"

struct script_needs {
    struct names variables, commands;
    struct names beside_removal; /* the words of a script in another language that removes files */
    bool is_unread;              /* its text cannot be had, so it may expand any variable */
};

/* Of a process that is about to start: its script, or the one that a launcher may start on another
 * node. */
void needs_of_process(struct arena *arena, struct script_needs *needs,
                      const struct process *process);
/* Of any file that a shell or make opens, given as /proc/PID/fd/N. */
void needs_of_file(struct arena *arena, struct script_needs *needs, const char *path);
void needs_add(struct arena *arena, struct script_needs *needs, const struct script_needs *more);
