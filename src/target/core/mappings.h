/* The address space of a core's process. */
#pragma once

#include "target/core/contents.h"

/* Also lists the core's objects. */
void core_mappings_add(struct memory *memory, struct core *core);
