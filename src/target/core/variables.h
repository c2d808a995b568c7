/* The environment and the arguments with which a core's process was started. */
#pragma once

#include "target/core/notes.h"
#include "target/target.h"

/* Fills in `process->private_environment`, unless the core lacks the top of the stack. Arguments
 * and removed variables are in it too, under their positions as in a shell ("1=--token=x"), so that
 * a report masks them wherever the program's own text repeats one. */
void core_variables_read(struct target *target, const struct core_auxiliary *auxiliary);
/* Whether an entry is one of those. */
bool core_variable_is_argument(const char *entry);
