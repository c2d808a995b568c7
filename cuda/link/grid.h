/* What the programs that run the kernel have in common. */
#pragma once

#include "../problem.h"
#include "say.h"

/* Few enough to take milliseconds with optimisation off, on the smallest GPU. */
enum { LINK_GRID_ROWS = 8 * GRID_TILE };

#ifdef __cplusplus
/* Runs the kernel through the runtime, and returns an exit status. */
extern "C" int grid_run(void);
#endif

static inline void say_versions(int driver, const char *device)
{
    say("device", "%s, driver for CUDA %d.%d", device, driver / 1000, driver % 1000 / 10);
}

/* Returns the exit status. */
static inline int say_accuracy(struct accuracy accuracy)
{
    int correct = !accuracy.invalid_points && accuracy.relative_error <= PROBLEM_ERROR_LIMIT;
    say("relative_error", "%.3g", accuracy.relative_error);
    if (correct)
        say("correct", "yes");
    else
        say("problem",
            "the grid differs from the CPU's: %lu points are not finite, and the relative error "
            "is %.2g, where %.0g is allowed",
            (unsigned long)accuracy.invalid_points, accuracy.relative_error, PROBLEM_ERROR_LIMIT);
    return !correct;
}
