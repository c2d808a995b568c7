/* One run of cudiag-probe: its records, what it prints, and how it ends. */
#pragma once

#include "base/spawn.h"
#include "model/probe_wire.h"

struct child {
    pid_t pid;
    int records, prints; /* pipes; -1 once at their end */
    int64_t step_limit_ns;
    int64_t allowed_ns, deadline_ns; /* of the current step */
    bool is_open;                    /* it was started, and has more to tell */
    bool ended, hung;
    int64_t end_ns;
    int status;        /* from waitpid, unless it hung */
    char output[2048]; /* the end of its standard output and error */
};

/* Fills in the descriptors of `spawn`. */
bool child_start(struct child *child, struct spawn *spawn, int64_t step_limit_ns,
                 struct error *error);

/* Waits for the next record of any child, and returns that child. NULL when each has ended, or has
 * overrun a step and been killed; nothing is then left to release. Zeroed ones are passed over. */
struct child *children_read(struct child *children, size_t count, struct probe_record *record);
