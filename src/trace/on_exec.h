/* Decides, at each exec, how far the new program can be watched without harming it. */
#pragma once

#include "trace/tracer.h"

/* Holds a process at its exec stop, until that is decided. */
void on_exec(struct tracer *tracer, struct tracee *tracee, bool first);
/* Describes the top program before it runs, in case we never see its exec. */
void on_exec_expected(struct tracer *tracer, struct tracee *tracee);
/* Without ptrace: the environment that carries the auditor into the top program, if it can
 * take it. */
char *const *on_exec_untraced(struct tracer *tracer, struct tracee *tracee);
