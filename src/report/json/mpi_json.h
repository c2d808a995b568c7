/* The JSON names of a process's use of MPI. */
#pragma once

#include "report/json/schema.h"

extern const struct schema mpi_use_schema;
