/* The line of a process's script, or of a file that it sources, that sets a variable or a limit. */
#pragma once

#include "host/script/source.h"

struct assignment {
    const char *script;
    int line;        /* 0 if there is none */
    bool keeps;      /* it extends the value that it was given */
    bool unsets;     /* it removes the variable */
    bool unexported; /* it stands alone, and no line exports the variable */
};

/* What follows the variable in "NAME=..." or "setenv NAME ...", or NULL. */
const char *script_value_set(const char *text, const char *variable);
/* The first that replaces the value, or else the last. `process` is the one that ran the script. */
struct assignment script_assignment(struct arena *arena, const struct process *process,
                                    const char *variable);
/* The last ulimit command with this option. */
struct assignment script_limit(struct arena *arena, const struct process *process,
                               const char *option);
