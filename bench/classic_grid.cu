/* The textbook energy-grid kernel, as the yardstick for the tuned one: atoms in constant memory,
 * eight points of one row to a thread, rsqrtf. */
#include "../cuda/builtins.h"
#include "../cuda/energy_grid.h"

enum { POINTS = 8, ROW_THREADS = GRID_COLUMNS / POINTS };

__constant__ grid_atom classic_atoms[GRID_ATOMS];

/* Takes the tuned kernel's arguments, so that one launcher serves both. */
extern "C" __global__ void classic_grid(const grid_atom *, float *energy)
{
    unsigned thread = BLOCK_INDEX * GRID_THREADS + THREAD_INDEX;
    unsigned row = thread / ROW_THREADS;
    unsigned column = thread % ROW_THREADS;
    float sums[POINTS] = {};
    for (int a = 0; a < GRID_ATOMS; a++) {
        grid_atom atom = classic_atoms[a];
        float dy = (float)row * GRID_SPACING - atom.y;
        float dyz2 = dy * dy + atom.z_squared;
#pragma unroll
        for (int i = 0; i < POINTS; i++) {
            float dx = (float)(column + i * ROW_THREADS) * GRID_SPACING - atom.x;
            sums[i] += atom.charge * rsqrtf(dx * dx + dyz2);
        }
    }
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        energy[row * GRID_COLUMNS + column + i * ROW_THREADS] = sums[i];
}
