/* A process's script, and the line of it, or of a file that it sources, that sets a variable or a
 * limit. */
#pragma once

#include "model/process.h"

/* The script that the process was interpreting, named by #! or as a shell's argument, or NULL. */
const char *script_of(struct arena *arena, const struct process *process);

struct assignment {
    const char *script;
    int line;        /* 0 if there is none */
    bool keeps;      /* it extends the value that it was given */
    bool unsets;     /* it removes the variable */
    bool unexported; /* it stands alone, and no line exports the variable */
};

/* The first that replaces the value, or else the last. `process` is the one that ran the script. */
struct assignment script_assignment(struct arena *arena, const struct process *process,
                                    const char *script, const char *variable);
/* The last ulimit command with this option. */
struct assignment script_limit(struct arena *arena, const struct process *process,
                               const char *script, const char *option);
