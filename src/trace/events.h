/* What the supervisor does at each stop of a traced thread. */
#pragma once

#include "trace/job.h"
#include "trace/relay.h"

/* Takes a status from waitpid, other than the top process's death, and lets the thread go on. */
void events_handle(struct job *job, struct relay *relay, pid_t id, int status);
/* Finishes the task's process, if this was the last of it. */
void events_death(struct job *job, struct task *task, int status);
/* Without ptrace, only the log shows that the top process, now ended, had become another program.
 */
void events_infer_exec(struct job *job, struct task *task, int status);
