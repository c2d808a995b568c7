/* --stop-at=main */
#pragma once

#include "trace/tracer.h"

/* Decides whether this is the program to stop. `first` is for the one on the command line. */
void stop_at_main_choose(const struct tracer *tracer, struct tracee *tracee, bool first);
/* Makes sure that a chosen program stops, by a breakpoint if the auditor cannot do it. `memory` is
 * the process's, or -1 if it is not traced. */
void stop_at_main_arrange(struct tracer *tracer, struct tracee *tracee, int memory);
/* Ends the job, as a failure of cudiag. */
void stop_at_main_refuse(struct tracer *tracer, const struct tracee *tracee, const char *why);
