/* Stopping, resuming and releasing traced threads. */
#pragma once

#include "trace/tracer.h"

/* Takes the status of a ptrace stop. */
void thread_note_stop(struct thread *thread, int status);
/* Asks a thread to stop, unless it has. A call that this cuts short is carried on afterwards. */
void thread_interrupt(struct thread *thread);
/* Lets it go on with this signal, or with 0: now, or when its process's hold ends. If it is to be
 * let go of, `thread` and its tracee may be gone afterwards. */
void thread_resume(struct tracer *tracer, struct thread *thread, int signal);
/* The same, in spite of a hold, and with the signal that was given to thread_resume. */
void thread_continue(struct tracer *tracer, struct thread *thread);
void threads_continue(struct tracer *tracer, struct tracee *tracee);
/* Each of its threads is detached at its next stop. `what` tells the report what is lost by that,
 * and why; it may be NULL. */
void tracee_let_go(struct tracee *tracee, const char *what, const char *why);
/* Likewise, but its record stays open for attach_seize. */
void tracee_let_go_for_now(struct tracee *tracee);
