/* Compiles, launches, times and checks an energy-grid kernel. */
#include "job.h"

#include <stdlib.h>

/* The median leaves out the first launch, which also loads the code. */
enum { LAUNCHES = 5 };

static size_t grid_bytes(const struct job *job)
{
    return problem_points(&job->problem) * sizeof(float);
}

bool kernel_compile(struct driver *driver, const char *ptx, const char *name, unsigned block_rows,
                    struct kernel *kernel)
{
    kernel->block_rows = block_rows;
    return DRIVER_CALL(driver, cuModuleLoadData, &kernel->module, ptx) &&
           DRIVER_CALL(driver, cuModuleGetFunction, &kernel->function, kernel->module, name) &&
           DRIVER_CALL(driver, cuOccupancyMaxActiveBlocksPerMultiprocessor,
                       &kernel->resident_blocks, kernel->function, GRID_THREADS, 0);
}

bool job_upload(struct driver *driver, struct job *job, unsigned rows)
{
    size_t atom_bytes = sizeof job->problem.atoms;
    problem_make(&job->problem, rows);
    return DRIVER_CALL(driver, cuMemAlloc, &job->atoms, atom_bytes) &&
           DRIVER_CALL(driver, cuMemAlloc, &job->energy, grid_bytes(job)) &&
           DRIVER_CALL(driver, cuMemcpyHtoD, job->atoms, job->problem.atoms, atom_bytes) &&
           DRIVER_CALL(driver, cuEventCreate, &job->start, 0) &&
           DRIVER_CALL(driver, cuEventCreate, &job->stop, 0);
}

static bool launch(struct driver *driver, struct job *job, const struct kernel *kernel,
                   float *milliseconds)
{
    void *arguments[] = {&job->atoms, &job->energy};
    unsigned blocks = job->problem.rows / kernel->block_rows;
    return DRIVER_CALL(driver, cuMemsetD8, job->energy, PROBLEM_POISON, grid_bytes(job)) &&
           DRIVER_CALL(driver, cuEventRecord, job->start, NULL) &&
           DRIVER_CALL(driver, cuLaunchKernel, kernel->function, blocks, 1, 1, GRID_THREADS, 1, 1,
                       0, NULL, arguments, NULL) &&
           DRIVER_CALL(driver, cuEventRecord, job->stop, NULL) &&
           DRIVER_CALL(driver, cuEventSynchronize, job->stop) &&
           DRIVER_CALL(driver, cuEventElapsedTime, milliseconds, job->start, job->stop);
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

bool job_run(struct driver *driver, struct job *job, const struct kernel *kernel,
             double *evals_per_second)
{
    float milliseconds[LAUNCHES] = {0};
    for (int i = 0; i < LAUNCHES; i++)
        if (!launch(driver, job, kernel, &milliseconds[i]))
            return false;
    qsort(milliseconds, LAUNCHES, sizeof *milliseconds, compare_floats);
    double seconds = milliseconds[LAUNCHES / 2] / 1e3;
    double evals = (double)problem_points(&job->problem) * GRID_ATOMS;
    *evals_per_second = seconds > 0 ? evals / seconds : 0;
    return true;
}

bool job_check(struct driver *driver, const struct job *job, struct accuracy *accuracy)
{
    /* Zeroed, so that a copy that does nothing cannot pass off the previous GPU's grid as this
     * one's. */
    float *energy = calloc(1, grid_bytes(job));
    if (!energy) {
        driver->call = "calloc";
        return driver_end(driver, DRIVER_OUT_OF_MEMORY);
    }
    bool copied = DRIVER_CALL(driver, cuMemcpyDtoH, energy, job->energy, grid_bytes(job));
    if (copied)
        *accuracy = problem_check(&job->problem, energy);
    free(energy);
    return copied;
}
