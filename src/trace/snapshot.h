/* Looks at a process that is still alive: at a timeout, or under --pid. */
#pragma once

#include "trace/job.h"

/* With `lives_on`, its threads are let go as soon as their stacks are copied. */
void snapshot_take(struct job *job, struct member *member, bool lives_on);
