/* compute-sanitizer and ncu, when cudiag itself is started under one of them. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

/* Whether a program with this environment would load such a tool. */
bool cuda_tool_is_preloaded(const struct strings *environment);
/* Whether the tool attaches only to the process that it started itself. */
bool cuda_tool_ignores_children(const struct strings *environment);
/* The environment, less what loads the tool. */
struct strings cuda_tool_removed(struct arena *arena, const struct strings *environment);
