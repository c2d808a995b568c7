/* The objects of a process that had no auditor to list them. */
#pragma once

#include "target/space.h"
#include "trace/job.h"

/* Does nothing if the process has its objects already. */
void inventory_list(struct member *member, struct space *space);
/* Marks those whose files are no longer the ones that were loaded. */
void inventory_check_disk(struct process *process, struct space *space);
