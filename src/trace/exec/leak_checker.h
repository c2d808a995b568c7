/* Whether a program has a leak checker that cannot work under a tracer. */
#pragma once

#include "elf/binary.h"
#include "model/process.h"

/* Why the process must not be traced, as a constant string; or NULL. It reads files.
 * `audited` says that the auditor will be inside, and so the libraries need no search. */
const char *leak_checker_obstacle(const struct process *process, const struct binary *program,
                                  bool audited);
/* The same words for an enum wire_detach_reason; NULL if that is no leak checker. */
const char *leak_checker_reason(int detach_reason);
