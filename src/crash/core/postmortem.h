/* Reads from a core file what a live run would have read from the process. */
#pragma once

#include "base/error.h"
#include "model/process.h"

struct postmortem {
    int fd; /* of the core */
    const char *path;
    const char *program; /* the user's guess, or NULL */

    struct process process;
    int64_t time_ns; /* of the core, since 1970 */
};

/* False if the file is no core that cudiag can read. */
bool postmortem_examine(struct arena *arena, struct postmortem *it, struct error *error);
