/* Collects the statuses of traced threads, at a cost that does not grow with their number. */
#pragma once

#include "trace/tracer.h"

/* The next thread that has a status, or 0 if none is known to. Never waits. */
pid_t waiter_next(struct tracer *tracer, int *status);
/* The thread may soon have one. */
void waiter_expect(struct waiter *waiter, pid_t id);
/* A SIGCHLD has come, about this thread and perhaps about others. */
void waiter_note_signal(struct tracer *tracer, pid_t id);
