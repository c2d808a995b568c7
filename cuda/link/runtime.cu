/* The energy grid through the CUDA runtime. nvcc compiles it once, and each mode links it. */
#include <vector>

#include "../energy_grid.cu"
#include "grid.h"

#define CALL(name, ...) succeeded(#name, name(__VA_ARGS__))

static bool succeeded(const char *call, cudaError_t result)
{
    if (result != cudaSuccess) {
        say("code", "%d", (int)result);
        say("problem", "%s returned %s (%d)", call, cudaGetErrorName(result), (int)result);
    }
    return result == cudaSuccess;
}

/* The runtime's first call opens the driver and calls cuInit. */
static bool start(void)
{
    int count = 0, version = 0;
    cudaDeviceProp device;
    say("step", "cuInit");
    if (!CALL(cudaGetDeviceCount, &count))
        return false;
    say("step", "kernel");
    if (!CALL(cudaDriverGetVersion, &version) || !CALL(cudaGetDeviceProperties, &device, 0))
        return false;
    say_versions(version, device.name);
    return true;
}

static bool compute(const problem &input, std::vector<float> &grid)
{
    size_t bytes = grid.size() * sizeof(float);
    grid_atom *atoms;
    float *energy;
    if (!CALL(cudaMalloc, &atoms, sizeof input.atoms) || !CALL(cudaMalloc, &energy, bytes) ||
        !CALL(cudaMemcpy, atoms, input.atoms, sizeof input.atoms, cudaMemcpyHostToDevice) ||
        !CALL(cudaMemset, energy, PROBLEM_POISON, bytes))
        return false;
    energy_grid<<<input.rows / GRID_TILE, GRID_THREADS>>>(atoms, energy);
    return succeeded("the launch", cudaGetLastError()) &&
           CALL(cudaMemcpy, &grid[0], energy, bytes, cudaMemcpyDeviceToHost);
}

int grid_run(void)
{
    static problem input;
    problem_make(&input, LINK_GRID_ROWS);
    std::vector<float> grid(problem_points(&input));
    return start() && compute(input, grid) ? say_accuracy(problem_check(&input, &grid[0])) : 1;
}
