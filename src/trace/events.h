/* What the supervisor does at each stop of a traced thread. */
#pragma once

#include "trace/job.h"
#include "trace/relay.h"

/* Takes a status from waitpid, and lets the thread go on. */
void events_handle(struct job *job, struct relay *relay, pid_t id, int status);
/* Without ptrace, only the log shows that the ended top process had become another program. */
void events_infer_exec(struct job *job, struct task *task, int status);
