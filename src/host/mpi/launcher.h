/* The launcher that started a process, and what it offered to the process's MPI. */
#pragma once

#include "model/process.h"

/* Sets the size and the rank of `launch`, and `dropped_by`, without reading a file. Returns the
 * process whose variables told them, or NULL if no MPI launcher started this one. */
const struct process *mpi_find_launch(const struct processes *run, struct process *process);
/* The program among the run, or else among the ancestors of process `outside`. */
struct mpi_software mpi_find_launcher(struct arena *arena, const struct processes *run,
                                      const struct process *rank, int outside);
/* Adds what the variables of `rank` tell: the protocols, the port, and any family still unknown. */
void mpi_read_offer(struct arena *arena, const struct process *rank, struct mpi_use *mpi);
