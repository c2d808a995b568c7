/* All of these are absent for a process without MPI. */
#include "report/json/mpi_json.h"

#include "model/mpi.h"
#include "report/json/frame_json.h"

static const char *const socket_states[] = {"unknown", "open", "closed", "replaced", NULL};

static const struct schema mpi_software_schema =
    SCHEMA(struct mpi_software, OPTIONAL_FIELD(struct mpi_software, path));

const struct schema mpi_use_schema =
    SCHEMA(struct mpi_use, OPTIONAL_FIELD(struct mpi_use, init_ns),
           OPTIONAL_FIELD(struct mpi_use, init_done_ns),
           OPTIONAL_FIELD(struct mpi_use, finalize_ns), OPTIONAL_FIELD(struct mpi_use, init_error),
           OPTIONAL_FIELD(struct mpi_use, world_size), OPTIONAL_FIELD(struct mpi_use, world_rank),
           STRUCT_FIELD(struct mpi_use, init_caller, frame_schema, UNLESS_ZERO),
           OPTIONAL_FIELD(struct mpi_use, second_init_ns),
           OPTIONAL_FIELD(struct mpi_use, second_init_done_ns),
           STRUCT_FIELD(struct mpi_use, second_init_caller, frame_schema, UNLESS_ZERO),
           OPTIONAL_FIELD(struct mpi_use, pmi_fd),
           FIELD_AS("pmi_socket", struct mpi_use, pmi_socket, .kind = FIELD_ENUM,
                    .names = socket_states, .presence = UNLESS_ZERO),
           STRUCT_FIELD(struct mpi_use, library, mpi_software_schema, UNLESS_ZERO));
