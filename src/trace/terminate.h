/* Ends every process of the job, those that we let go of too. */
#pragma once

#include "trace/tracer.h"

struct termination {
    struct numbers pids; /* that were sent SIGTERM, and have not been seen to end */
    int64_t kill_ns;
    struct worker guard; /* sends the SIGKILL if cudiag is killed first */
};

/* Sends SIGKILL. `asked` may be NULL. */
void terminate_kill(struct tracer *tracer, enum ending ending, const struct termination *asked);
/* Sends SIGTERM. The job has until `kill_ns`. */
void terminate_ask(struct tracer *tracer, struct termination *asked, int64_t kill_ns);
/* Whether all that were asked, and all that we trace, have ended. */
bool terminate_is_complete(const struct tracer *tracer, struct termination *asked);
