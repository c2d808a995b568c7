/* Has a new program make one system call of ours, just before its own first. At the exec
 * stop, fill in `tracee->first_call` up to `start`, with FIRST_CALL_AWAITED, and resume.
 * `then` may ask for a further call. */
#pragma once

#include "trace/tracer.h"

void first_call_on_system_call_stop(struct tracer *tracer, struct tracee *tracee);
