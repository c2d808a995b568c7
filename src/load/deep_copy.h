/* Copies results out of a replay's scratch memory, into the report's. */
#pragma once

#include "base/root.h"
#include "model/loading.h"

struct strings deep_copy_strings(struct arena *arena, const struct strings *strings);
struct copy deep_copy_file(struct arena *arena, const struct copy *copy);
struct obstacle deep_copy_obstacle(struct arena *arena, const struct root *root,
                                   const struct obstacle *obstacle);
