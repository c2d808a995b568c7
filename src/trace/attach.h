/* Takes up processes that cudiag did not start, or had let go of for a while. */
#pragma once

#include "trace/tracer.h"

/* Adds the processes of the request, parents first. They keep running, and are traced only if we
 * are to wait for their end. */
bool attach_processes(struct tracer *tracer);
/* Traces those, and any given to tracee_let_go_for_now, if that is allowed. `is_wanted` may be
 * NULL. */
void attach_seize(struct tracer *tracer, bool (*is_wanted)(const struct tracee *tracee));
