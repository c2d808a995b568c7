/* What the supervisor does at each stop of a traced thread. */
#pragma once

#include "trace/relay.h"
#include "trace/tracer.h"

/* Takes a status from waitpid, and lets the thread go on. */
void events_handle(struct tracer *tracer, struct relay *relay, pid_t id, int status);
/* Without ptrace, only the log shows that the ended top process had become another program. */
void events_infer_exec(struct tracer *tracer, struct thread *thread, int status);
/* Lets go of each child whose parent was killed amid its fork, and so never reports it. To be
 * called by the clock while a thread is unassigned, when no event is waiting. */
void events_release_orphans(struct tracer *tracer);
