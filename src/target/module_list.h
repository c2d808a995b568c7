/* Which objects a target has loaded. */
#pragma once

#include "target/target.h"

/* Fills in `process->objects`, unless the auditor has listed them already. */
void module_list_read(struct target *target);
/* Makes the target's modules of those objects, once. */
void module_list_open(struct target *target);
/* Marks the objects whose files are no longer the ones that were loaded. */
void module_list_check_disk(struct target *target);
