/* Symbol names as the programmer wrote them. */
#pragma once

#include "base/arena.h"

/* A copy of `symbol`, demangled if it is a C++ name. Passes NULL through. */
const char *demangle(struct arena *arena, const char *symbol);
