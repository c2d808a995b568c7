/* What Slurm says of a running job, and the job's processes on this node. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

struct slurm_job {
    const char *id; /* as its processes have it, also where it was named as a task of an array */
    struct strings nodes;
};

/* Ours, less what an allocation that we are in would tell srun about its own tasks. */
struct strings slurm_client_environment(struct arena *arena);
/* An error unless the job is running. */
bool slurm_find_job(struct arena *arena, const char *name, int64_t deadline_ns,
                    struct slurm_job *job, struct error *error);
/* Those that slurmd started for the job on the node of this name, and orphans of theirs; but none
 * that has the variable `marker`. */
struct numbers slurm_first_processes(struct arena *arena, const char *id, const char *node,
                                     const char *marker);
