/* Tells from a backtrace and the files alone how far start-up had come. This serves the programs
 * that the auditor cannot enter, and the code that runs before it or out of its sight. */
#pragma once

#include "target/backtrace.h"

struct startup {
    enum stage stage;
    bool stage_assumed;
    struct culprit culprit;
};

struct startup startup_examine(struct target *target, const struct frames *frames);
/* For a fault on another thread: only the first one's stack shows whether main has begun. */
struct startup startup_examine_first_thread(struct symbolizer *symbolizer);
/* Sets the stage, the culprit and the backtrace of a process from its snapshot. */
void startup_examine_threads(struct target *target);
