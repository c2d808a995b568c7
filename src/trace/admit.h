/* Decides, at each exec, how far the new program can be watched without harming it. */
#pragma once

#include "trace/job.h"

/* Takes a task at its exec stop. False if we have let go of it. */
bool admit_at_exec(struct job *job, struct task *task, bool first);
/* Describes the top program before it runs, in case we never see its exec. */
void admit_before_exec(struct job *job, struct member *member);
/* Without ptrace: the environment that carries the auditor into the top program, if it can
 * take it. */
char *const *admit_untraced(struct job *job, struct member *member);
long admit_ptrace_options(bool follow_forks);
struct limits admit_limits(pid_t pid);
