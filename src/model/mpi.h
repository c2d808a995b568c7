/* A process's use of MPI. Times count from the start of the run, and are 0 if not seen. */
#pragma once

#include <stdint.h>

#include "model/frame.h"

/* What became of the descriptor that the launcher named in PMI_FD. */
enum pmi_socket { PMI_SOCKET_UNKNOWN, PMI_SOCKET_OPEN, PMI_SOCKET_CLOSED, PMI_SOCKET_REPLACED };

struct mpi_software {
    const char *path; /* NULL if unknown */
};

struct mpi_use {
    int64_t init_ns, init_done_ns; /* when its first MPI_Init began, and when that returned */
    int64_t finalize_ns;           /* when MPI_Finalize began */
    int init_error;                /* what that MPI_Init returned */
    int world_size, world_rank;    /* by MPI's own account; the size is 0 if unknown */
    struct frame init_caller;
    int64_t second_init_ns, second_init_done_ns; /* of the last MPI_Init, if there were several */
    struct frame second_init_caller;
    int pmi_fd;
    enum pmi_socket pmi_socket; /* when MPI_Init began */
    struct mpi_software library;
};
