/* Compiles, launches, times and checks an energy-grid kernel. */
#include "job.h"

#include <stdlib.h>

/* The median leaves out the first launch, which also loads the code. */
enum { LAUNCHES = 5 };

size_t job_bytes(const struct job *job)
{
    return problem_points(&job->problem) * sizeof(float);
}

double job_evals(const struct job *job)
{
    return (double)problem_points(&job->problem) * GRID_ATOMS;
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
           DRIVER_CALL(driver, cuMemAlloc, &job->energy, job_bytes(job)) &&
           DRIVER_CALL(driver, cuMemcpyHtoD, job->atoms, job->problem.atoms, atom_bytes) &&
           timer_create(&job->timer, driver);
}

bool job_poison(struct driver *driver, const struct job *job)
{
    return DRIVER_CALL(driver, cuMemsetD8, job->energy, PROBLEM_POISON, job_bytes(job));
}

bool job_launch(struct driver *driver, struct job *job, const struct kernel *kernel)
{
    void *arguments[] = {&job->atoms, &job->energy};
    unsigned blocks = job->problem.rows / kernel->block_rows;
    return DRIVER_CALL(driver, cuLaunchKernel, kernel->function, blocks, 1, 1, GRID_THREADS, 1, 1,
                       0, NULL, arguments, NULL);
}

static bool time_launch(struct driver *driver, struct job *job, const struct kernel *kernel,
                        double *seconds)
{
    return job_poison(driver, job) && timer_start(&job->timer) && job_launch(driver, job, kernel) &&
           timer_stop(&job->timer) && timer_read(&job->timer, seconds);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

bool job_run(struct driver *driver, struct job *job, const struct kernel *kernel,
             double *evals_per_second)
{
    double times[LAUNCHES] = {0};
    for (int i = 0; i < LAUNCHES; i++)
        if (!time_launch(driver, job, kernel, &times[i]))
            return false;
    qsort(times, LAUNCHES, sizeof *times, compare_doubles);
    double seconds = times[LAUNCHES / 2];
    *evals_per_second = seconds > 0 ? job_evals(job) / seconds : 0;
    return true;
}

bool job_check(struct driver *driver, const struct job *job, struct accuracy *accuracy)
{
    /* Zeroed, so that a copy that does nothing cannot pass off the previous GPU's grid as this
     * one's. */
    float *energy = calloc(1, job_bytes(job));
    if (!energy) {
        driver->call = "calloc";
        return driver_end(driver, DRIVER_OUT_OF_MEMORY);
    }
    bool copied = DRIVER_CALL(driver, cuMemcpyDtoH, energy, job->energy, job_bytes(job));
    if (copied)
        *accuracy = problem_check(&job->problem, energy);
    free(energy);
    return copied;
}
