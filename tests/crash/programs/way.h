// Each program here can fail in several ways, and the variable WAY picks one.
#pragma once

#include <cstdlib>
#include <cstring>

#define OUT_OF_LINE __attribute__((noinline))

static inline bool way_is(const char *way)
{
    const char *chosen = std::getenv("WAY");
    return chosen && std::strcmp(chosen, way) == 0;
}
