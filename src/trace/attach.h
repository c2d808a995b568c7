/* Takes up a process that cudiag did not start. */
#pragma once

#include "trace/tracer.h"

/* Adds its threads to the tracer, traced if that is allowed. They keep running. */
bool attach_process(struct tracer *tracer);
