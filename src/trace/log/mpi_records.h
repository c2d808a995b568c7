/* Turns the auditor's records of MPI into a struct mpi_use. */
#pragma once

#include "model/process.h"
#include "trace/log/log.h"

/* What is needed to go on reading. */
struct mpi_reader {
    int depth;                   /* calls of MPI_Init that have not returned */
    struct frame fortran_caller; /* of a binding that has not reached MPI_Init yet */
};

struct mpi_record {
    const struct record *record;
    int64_t time_ns;
    const struct object *library, *caller; /* that the record names; either may be NULL */
};

void mpi_records_take(struct arena *arena, struct mpi_reader *reader, struct mpi_use *mpi,
                      const struct mpi_record *it);
