/* Unwinds every thread of a target, and groups those that stand at the same place. */
#pragma once

#include "target/motion.h"

/* Fills in `process->snapshot.threads`. A thread without registers gets no backtrace. */
void threads_describe(struct target *target, const struct sample *earlier);
