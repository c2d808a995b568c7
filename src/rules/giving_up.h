/* Where a process chose to end. */
#pragma once

#include "rules/writers.h"

/* The nearest frame that the user can change, of the exit or of Python's traceback. NULL if main
 * returned, or the stack was not seen or is a mere interpreter's. */
const struct frame *giving_up_frame(const struct process *process);
/* The program called MPI_Abort itself. */
bool giving_up_is_by_mpi_abort(const struct process *process);
/* Evidence: who gave up, inside what, and at which line of the user's. */
void giving_up_describe(struct context *it);
