/* Copies results out of an inquest's scratch memory, into the report's. */
#pragma once

#include "model/loading.h"

struct strings keep_strings(struct arena *arena, const struct strings *strings);
struct copy keep_copy(struct arena *arena, const struct copy *copy);
struct obstacle keep_obstacle(struct arena *arena, const struct obstacle *obstacle);
