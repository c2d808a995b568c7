/* A process has one tracer. So a cudiag that runs a job lends its processes to one that wants to
 * look at them under --pid or --job, and takes them back when that has ended. */
#pragma once

#include "trace/tracer.h"

/* For the borrower: if another cudiag traces its processes, asks that, and waits a short time. */
void lend_borrow(const struct tracer *tracer);
/* For the lender: false if this signal is no such request. */
bool lend_grant(struct tracer *tracer, const siginfo_t *info);
/* To be called again and again while `tracer->borrower` is set. */
void lend_reclaim(struct tracer *tracer);
