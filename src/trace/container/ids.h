/* A process in a pid namespace of its own signs its records and its signals with the ids that it
 * has there. */
#pragma once

#include "trace/tracer.h"

/* For a new process, and for a new thread of one. */
void inner_ids_note_process(struct tracer *tracer, struct tracee *tracee);
void inner_ids_note_thread(struct tracee *tracee, pid_t thread);
/* Our pid for the sender of a signal to that process; 0 if it cannot be told. */
pid_t inner_ids_sender(const struct tracer *tracer, const struct process *receiver, pid_t pid);
