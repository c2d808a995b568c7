/* A sandbox such as Landlock's hides the auditor from a process, and shows nothing of that outside.
 */
#pragma once

#include "trace/tracer.h"

/* Takes a process at its exec stop that has been given the auditor's variables. If it turns out
 * unable to open the log, they are taken away again before its loader reads them. */
void sandbox_check(struct tracee *tracee, int memory);
