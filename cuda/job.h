/* One energy-grid problem on the GPU, through the driver API. Whatever it takes there is freed with
 * the current context. */
#pragma once

#include "problem.h"
#include "timer.h"

/* energy_grid.ptx, as a string. */
extern const char energy_grid_ptx[];

struct kernel {
    void *module, *function;
    unsigned block_rows; /* grid rows that one block covers */
    int resident_blocks; /* blocks that one multiprocessor runs at a time */
};

struct job {
    struct problem problem;
    uintptr_t atoms, energy; /* device addresses */
    struct timer timer;
};

bool kernel_compile(struct driver *driver, const char *ptx, const char *name, unsigned block_rows,
                    struct kernel *kernel);

bool job_upload(struct driver *driver, struct job *job, unsigned rows);

/* Of its grid. */
size_t job_bytes(const struct job *job);
double job_evals(const struct job *job);

/* Neither waits. */
bool job_poison(struct driver *driver, const struct job *job);
bool job_launch(struct driver *driver, struct job *job, const struct kernel *kernel);

/* Launches several times, each on a poisoned grid; gives the median rate. */
bool job_run(struct driver *driver, struct job *job, const struct kernel *kernel,
             double *evals_per_second);

bool job_check(struct driver *driver, const struct job *job, struct accuracy *accuracy);
