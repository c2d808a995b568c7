/* Examines a process at the last moment that its registers and memory are whole. */
#pragma once

#include "trace/tracer.h"

/* The signal is about to kill it. For a crash, its other threads are left stopped. */
void on_death_by_signal(struct tracer *tracer, struct tracee *tracee,
                        const struct delivery *delivery);
/* A thread is at its exit stop, with this wait status. */
void on_death_by_exit(struct tracer *tracer, struct tracee *tracee, const struct delivery *last,
                      int status);
