/* Scatters the atoms, and compares a computed grid with a float64 sum. */
#include "problem.h"

#include <math.h>
#include <stdint.h>

/* The whole grid would take the CPU seconds; this many points, milliseconds. */
enum { SAMPLES = 1024 };

/* Uniform in [low, high), and the same on every machine. */
static double draw(uint64_t *state, double low, double high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(*state >> 40), -24);
}

void problem_make(struct problem *problem, unsigned rows)
{
    uint64_t state = rows;
    problem->rows = rows;
    for (int a = 0; a < GRID_ATOMS; a++) {
        struct grid_atom *atom = &problem->atoms[a];
        /* Clear of the plane, so that no distance is zero. */
        double z = draw(&state, 0.5, 16);
        atom->x = (float)draw(&state, 0, GRID_COLUMNS) * GRID_SPACING;
        atom->y = (float)draw(&state, 0, rows) * GRID_SPACING;
        atom->z_squared = (float)(z * z);
        atom->charge = (float)draw(&state, -1, 1);
    }
}

size_t problem_points(const struct problem *problem)
{
    return (size_t)problem->rows * GRID_COLUMNS;
}

static double reference_energy(const struct problem *problem, size_t point)
{
    size_t row = point / GRID_COLUMNS;
    double x = (double)(point % GRID_COLUMNS) * GRID_SPACING;
    double y = (double)row * GRID_SPACING;
    double sum = 0;
    for (int a = 0; a < GRID_ATOMS; a++) {
        const struct grid_atom *atom = &problem->atoms[a];
        double dx = x - atom->x;
        double dy = y - atom->y;
        sum += atom->charge / sqrt(dx * dx + dy * dy + atom->z_squared);
    }
    return sum;
}

/* One point from each of SAMPLES equal stretches of the grid, so that the work of every
 * multiprocessor is looked at. */
static double sampled_error(const struct problem *problem, const float *energy)
{
    double stretch = (double)problem_points(problem) / SAMPLES;
    uint64_t state = 1;
    double error = 0;
    double norm = 0;
    for (int s = 0; s < SAMPLES; s++) {
        size_t point = (size_t)(draw(&state, s, s + 1) * stretch);
        if (!isfinite(energy[point]))
            continue;
        double expected = reference_energy(problem, point);
        error += (energy[point] - expected) * (energy[point] - expected);
        norm += expected * expected;
    }
    return norm > 0 ? sqrt(error / norm) : 1;
}

struct accuracy problem_check(const struct problem *problem, const float *energy)
{
    struct accuracy accuracy = {0, sampled_error(problem, energy)};
    for (size_t point = 0; point < problem_points(problem); point++)
        accuracy.invalid_points += !isfinite(energy[point]);
    return accuracy;
}
