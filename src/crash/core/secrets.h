/* What else in a core's messages must be masked, beside its first environment and arguments. */
#pragma once

#include "target/target.h"

/* Fills in `process->core.secrets`, once the exception has been read. */
void core_secrets_find(struct target *target, const char *abort_message);
