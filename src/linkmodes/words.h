/* Splitting a command as a shell would, with nothing expanded or run. */
#pragma once

#include "base/vec.h"

/* Honours quotes and backslashes. */
struct strings words_split(struct arena *arena, const char *text);
