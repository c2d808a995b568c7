/* Direct Coulomb summation: each grid point gets the sum of charge / distance.
 *
 * The special-function units, which take the reciprocal square roots, are the bottleneck. So a
 * thread sums a tile, whose points share the rest of the arithmetic, and leaves the roots of its
 * diagonal to the idle FMA units. The rate depends on how evenly the driver's compiler mixes the
 * two kinds of work: run bench/probe after any change, however small. */
#include "builtins.h"
#include "energy_grid.h"

/* Returns sum + charge / sqrt(r2) without the special-function units. Halving the exponent gives a
 * guess for which t lies in [3/4, 27/32]; the cubic is the minimax fit of 1 / sqrt(t) there, good
 * to 4.2e-7. Its products with the charge are computed once for the whole tile. */
static __device__ inline float add_by_fma(float sum, float charge, float r2)
{
    unsigned bits = __float_as_uint(r2);
    float guess = __uint_as_float(0x5f200000U - (bits >> 1));
    float t = r2 * guess * guess;
    float cubic = charge * -0.694116995F;
    cubic = cubic * t + charge * 2.32258653F;
    cubic = cubic * t + charge * -3.08219355F;
    cubic = cubic * t + charge * 2.45272091F;
    return sum + guess * cubic;
}

/* A tile's columns lie GRID_THREADS apart, so that the stores coalesce. */
static __device__ inline void add_atom(float tile[GRID_TILE][GRID_TILE], unsigned row,
                                       unsigned column, grid_atom atom)
{
#pragma unroll
    for (int j = 0; j < GRID_TILE; j++) {
        float dy = (float)(row + j) * GRID_SPACING - atom.y;
        float dyz2 = dy * dy + atom.z_squared;
#pragma unroll
        for (int i = 0; i < GRID_TILE; i++) {
            float dx = (float)(column + i * GRID_THREADS) * GRID_SPACING - atom.x;
            float r2 = dx * dx + dyz2;
            tile[j][i] = i == j ? add_by_fma(tile[j][i], atom.charge, r2)
                                : tile[j][i] + atom.charge * rsqrt_normal(r2);
        }
    }
}

/* Launch one block of GRID_THREADS for every GRID_TILE rows. */
extern "C" __global__ void __launch_bounds__(GRID_THREADS, 1)
    energy_grid(const grid_atom *__restrict__ atoms, float *__restrict__ energy)
{
    unsigned row = BLOCK_INDEX * GRID_TILE;
    unsigned column = THREAD_INDEX;
    float tile[GRID_TILE][GRID_TILE] = {};
#pragma unroll 4
    for (int a = 0; a < GRID_ATOMS; a++)
        add_atom(tile, row, column, atoms[a]);

    energy += row * GRID_COLUMNS + column;
#pragma unroll
    for (int j = 0; j < GRID_TILE; j++)
#pragma unroll
        for (int i = 0; i < GRID_TILE; i++)
            energy[j * GRID_COLUMNS + i * GRID_THREADS] = tile[j][i];
}
