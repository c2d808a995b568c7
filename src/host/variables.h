/* The environment variables whose values may go into a report, and so into a ticket. */
#pragma once

#include "base/vec.h"

/* Takes NAME=value. */
bool variable_is_safe_to_show(const char *variable);
/* A batch job's id is no secret, and is part of many paths. It is not listed: no two runs agree. */
bool variable_is_job_id(const char *variable);
/* Whether a sentence or a command must do without the value. Any other is safe, short, or a path.
 */
bool variable_is_private(const char *name, const char *value);
struct strings variables_safe_to_show(struct arena *arena, const struct strings *environment);
