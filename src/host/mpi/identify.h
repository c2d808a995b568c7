/* Which MPI a library or a launcher is, by what its file holds. */
#pragma once

#include "base/root.h"
#include "model/mpi.h"

/* No path unless the file defines MPI_Init. It may be a static program. */
struct mpi_software mpi_identify_library(struct arena *arena, const struct root *root,
                                         const char *path);
/* `objects` are those that the launcher has loaded. Its protocols are left empty. */
struct mpi_software mpi_identify_launcher(struct arena *arena, const struct root *root,
                                          const char *path, const struct strings *objects);
/* The launcher that was installed with the library, or NULL. */
const char *mpi_launcher_beside(struct arena *arena, const struct root *root,
                                const struct mpi_software *library);
