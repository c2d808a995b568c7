/* The end of a container: of a process with a root of its own, which its parent does not share. */
#pragma once

#include "trace/tracer.h"

/* Finishes such a process early, and holds it for the request's `on_container_end`. If it is being
 * examined, that comes first. */
void container_end_on_exit_stop(struct tracer *tracer, struct thread *thread, int status);
/* To be called when a process has been examined. */
void container_end_on_examined(struct tracer *tracer, struct tracee *tracee);
