/* What a script takes from its environment: the variables that it expands, and the commands that it
 * looks for on PATH. */
#pragma once

#include "base/map.h"
#include "model/process.h"

struct script_needs {
    struct names variables, commands;
    bool is_unread; /* its text cannot be had, so it may expand any variable */
};

/* Of a process that is about to start: a shell's script, make's makefile, and a script that a
 * launcher may start on another node. */
void needs_of_process(struct arena *arena, struct script_needs *needs,
                      const struct process *process);
/* Of the other files that a shell or make has read: profiles, and those with a computed name. */
void needs_of_opened_files(struct arena *arena, struct script_needs *needs,
                           const struct process *process);
void needs_add(struct arena *arena, struct script_needs *needs, const struct script_needs *more);
