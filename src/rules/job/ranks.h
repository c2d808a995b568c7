/* Ranks, and the launcher that ends them all when one fails. */
#pragma once

#include "model/finding.h"

/* NULL unless the process belongs to a rank whose launcher is within the run. */
const struct process *job_launcher_of(const struct evidence *evidence,
                                      const struct process *process);
/* It is the first process of a rank, and its parent belongs to none of that launch. */
bool job_begins_rank(const struct process *parent, const struct process *process);
/* It ended between MPI_Init and MPI_Finalize, which a launcher sees whatever its wrapper says. */
bool job_left_mpi_unfinished(const struct process *process);
/* It was ended by another process of the job, or by a reader that had had enough. */
bool job_is_victim(const struct evidence *evidence, const struct process *process);
