/* cudiag stops when the program does, so that its shell can tell. */
#pragma once

#include "trace/relay.h"
#include "trace/tracer.h"

/* To be called while `relay->stop_signal` is set and no event waits. When the time has come, it
 * stops cudiag until that or the job is continued, or until the deadline, if that is not 0. */
void job_stop_follow(struct tracer *tracer, struct relay *relay, int64_t deadline_ns);
/* Takes a signal that cudiag received. True if it only woke us for the sake of a traced thread. */
bool job_stop_is_wake_up(struct relay *relay, const siginfo_t *info);
