/* A fault just past the end of a stack. */
#pragma once

#include "target/target.h"

/* Fills in `crash.overrun`. */
void overrun_examine(struct target *target);
