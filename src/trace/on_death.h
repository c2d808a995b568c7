/* Examines a process at the last moment that its registers and memory are whole. Both functions
 * may hold it; the caller resumes the thread as ever. */
#pragma once

#include "trace/tracer.h"

/* The signal is about to kill it. `is_init` says that it will do so only once we have let go. */
void on_death_by_signal(struct tracer *tracer, struct thread *thread,
                        const struct delivery *delivery, bool is_init);
/* A thread is at its exit stop, with this wait status. */
void on_death_by_exit(struct tracer *tracer, struct thread *thread, int status);
