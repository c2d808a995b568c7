/* The objects of a process that had no auditor to list them. */
#pragma once

#include "target/memory.h"
#include "trace/tracer.h"

/* Does nothing if the process has its objects already. */
void module_list_read(struct tracee *tracee, struct memory *memory);
/* Marks those whose files are no longer the ones that were loaded. */
void module_list_check_disk(struct process *process, struct memory *memory);
