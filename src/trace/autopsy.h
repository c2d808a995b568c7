/* Examines a process at the last moment that its registers and memory are whole. */
#pragma once

#include "trace/job.h"

/* The signal is about to kill it. For a crash, its other threads are left stopped. */
void autopsy_at_signal(struct job *job, struct member *member, const struct delivery *delivery);
/* A thread is at its exit stop, with this wait status. */
void autopsy_at_exit(struct job *job, struct member *member, const struct delivery *last,
                     int status);
