/* What the energy-grid kernel and its host agree on. Valid as C and as CUDA. */
#pragma once

enum {
    GRID_ATOMS = 2048,
    GRID_THREADS = 128,                     /* in a block */
    GRID_TILE = 4,                          /* a thread sums a square of this many points a side */
    GRID_COLUMNS = GRID_THREADS * GRID_TILE /* a block covers GRID_TILE rows */
};

/* A power of two, so that a float holds every grid coordinate exactly. */
#define GRID_SPACING 0.125F

/* The grid lies in the plane z = 0. Aligned for a single 16-byte load. */
struct __attribute__((aligned(16))) grid_atom {
    float x, y, z_squared, charge;
};
