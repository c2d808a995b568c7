/* A process's use of MPI. Times count from the start of the run, and are 0 if not seen. */
#pragma once

#include <stdint.h>

struct mpi_use {
    int64_t init_ns, init_done_ns; /* when its first MPI_Init began, and when that returned */
    int64_t finalize_ns;           /* when MPI_Finalize began */
};
