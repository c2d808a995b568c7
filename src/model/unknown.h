/* What a report from a later release holds, and this one has no name for. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

/* Any enum that was read from a saved report may hold this. It equals no enumerator, and indexes
 * no table: test for it first. */
enum { ENUM_UNKNOWN = 0x7fffffff };

#define UNKNOWN_NAME "unknown"

static inline bool enum_is_known(unsigned value)
{
    return value != ENUM_UNKNOWN;
}

/* A member of a JSON object, kept so that it can be written again. */
struct unknown {
    const char *parent; /* "processes.0.outcome."; empty at the top */
    const char *name;
    const char *value; /* the enumerated value, if the name is known; else NULL */
    const char *json;  /* the whole value, if the name is not known; else NULL */
};
struct unknowns VEC(struct unknown);
