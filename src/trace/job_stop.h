/* cudiag stops when the program does, so that its shell can tell. */
#pragma once

#include "trace/relay.h"
#include "trace/tracer.h"

/* To be called at each turn while `relay->stop_signal` is set. True when the time has come. */
bool job_stop_prepare(struct tracer *tracer, const struct relay *relay);
/* Then, if no event or signal waits: stops cudiag until that or the job is continued, or until the
 * deadline, if that is not 0. */
void job_stop_follow(const struct tracer *tracer, struct relay *relay, int64_t deadline_ns);
/* Takes a signal that cudiag received. True if it only woke us for the sake of a traced thread. */
bool job_stop_is_wake_up(struct relay *relay, const siginfo_t *info);
