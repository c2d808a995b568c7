/* The exception that nobody caught. */
#pragma once

#include "crash/emulate/flow.h"

/* Fills in `crash.exception`. */
void exception_examine(struct flow *flow);
