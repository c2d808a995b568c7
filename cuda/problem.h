/* The energy-grid problem and its float64 check. Knows nothing of CUDA, so it serves a host that
 * uses the driver API and one that uses the runtime. */
#pragma once

#include <stddef.h>

#include "energy_grid.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fill the output with this byte before a launch: it makes every float NaN. */
#define PROBLEM_POISON 0xff

/* Correct sums in float come to about 1e-6. */
#define PROBLEM_ERROR_LIMIT 1e-5

struct problem {
    unsigned rows; /* a multiple of GRID_TILE */
    struct grid_atom atoms[GRID_ATOMS];
};

struct accuracy {
    size_t invalid_points; /* still poisoned, or otherwise not finite */
    double relative_error; /* in the 2-norm, over a sample of the others */
};

void problem_make(struct problem *problem, unsigned rows);
size_t problem_points(const struct problem *problem);
struct accuracy problem_check(const struct problem *problem, const float *energy);

#ifdef __cplusplus
}
#endif
