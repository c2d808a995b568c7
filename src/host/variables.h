/* The environment variables whose values may go into a report, and so into a ticket. */
#pragma once

#include "base/vec.h"

struct strings variables_safe_to_show(struct arena *arena, const struct strings *environment);
