/* Which obstacle, if any, the evidence ties to a process's failure. */
#pragma once

#include "model/process.h"

/* With `predicted`, the one that would stop a program that has not been run. May be NULL. */
const struct obstacle *blame_obstacle(const struct process *process, bool predicted);
/* An earlier dlopen that asked for the very soname which lies near in place of this one. */
const struct obstacle *blame_earlier_name(const struct process *process,
                                          const struct obstacle *obstacle);
