/* Decides, at each exec, how far the new program can be watched without harming it. */
#pragma once

#include "trace/tracer.h"

/* Takes a thread at its exec stop. False if we have let go of it. */
bool on_exec(struct tracer *tracer, struct thread *thread, bool first);
/* Describes the top program before it runs, in case we never see its exec. */
void on_exec_expected(struct tracer *tracer, struct tracee *tracee);
/* Without ptrace: the environment that carries the auditor into the top program, if it can
 * take it. */
char *const *on_exec_untraced(struct tracer *tracer, struct tracee *tracee);
