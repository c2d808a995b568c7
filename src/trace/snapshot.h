/* Looks at a process that is still alive: at a timeout, or under --pid. */
#pragma once

#include "trace/tracer.h"

/* Holds the process while that is done. Under --pid it is let go of as soon as its stacks have been
 * copied. Otherwise its record ends with the picture. */
void snapshot_begin(struct tracer *tracer, struct tracee *tracee);
/* A look that leaves no evidence but what the later snapshot is compared with. */
void snapshot_begin_first_look(struct tracer *tracer, struct tracee *tracee);
