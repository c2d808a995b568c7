/* Looks at a process that is still alive: at a timeout, or under --pid. */
#pragma once

#include "trace/tracer.h"

/* With `lives_on`, its threads are let go as soon as their stacks are copied. */
void snapshot_take(struct tracer *tracer, struct tracee *tracee, bool lives_on);
