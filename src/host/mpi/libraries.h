/* A process's MPI libraries, and the objects that were built for another. */
#pragma once

#include "base/map.h"
#include "model/process.h"

/* Sets `library` and `other_library`. `known` keeps what was read, for the other ranks. */
void mpi_find_libraries(struct arena *arena, struct map *known, struct process *process);
/* Sets `foreign`, from the backtrace. */
void mpi_find_foreign(struct arena *arena, struct process *process);
