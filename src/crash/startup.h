/* Tells from a backtrace and the files alone how far start-up had come. This serves the programs
 * that the auditor cannot enter, and the code that runs before it or out of its sight. */
#pragma once

#include "target/target.h"

struct startup {
    enum stage stage;
    bool stage_assumed;
    struct culprit culprit;
};

struct startup startup_examine(struct target *target, const struct frames *frames);
