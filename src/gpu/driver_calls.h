/* Completes the driver calls that the auditor saw, from the program's files. */
#pragma once

#include "model/process.h"

/* Gives each call its backtrace, its constructor's name, and the device code that it was about.
 * `auditor` is the path of the preloaded module, or NULL. */
void driver_calls_complete(struct arena *arena, struct process *process, const char *auditor);
