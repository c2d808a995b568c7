/* Runs a program under watch, and gathers what happened as evidence. */
#pragma once

#include "trace/request.h"

/* Fills in the processes, the outcome and what went unseen. Signals sent to cudiag meanwhile are
 * passed on to the program. False means that cudiag itself failed. */
bool trace_run(struct arena *arena, const struct trace_request *request, struct evidence *evidence,
               struct error *error);
