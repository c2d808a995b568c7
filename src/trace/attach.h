/* Takes up a process that cudiag did not start. */
#pragma once

#include "trace/tracer.h"

/* Leaves its threads in the job, traced if that is allowed. They keep running. */
bool attach_process(struct tracer *tracer);
