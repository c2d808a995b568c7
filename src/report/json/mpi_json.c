/* All of these are absent for a process without MPI. */
#include "report/json/mpi_json.h"

#include "model/mpi.h"

const struct schema mpi_use_schema = SCHEMA(struct mpi_use, OPTIONAL_FIELD(struct mpi_use, init_ns),
                                            OPTIONAL_FIELD(struct mpi_use, init_done_ns),
                                            OPTIONAL_FIELD(struct mpi_use, finalize_ns));
