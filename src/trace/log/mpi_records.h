/* Turns the auditor's records of MPI_Init and MPI_Finalize into a struct mpi_use. */
#pragma once

#include "trace/log/log_reader.h"

/* `library` is the object that the record names, or NULL. */
void mpi_records_take(struct log_reader *reader, const struct wire_record *record, int64_t time_ns,
                      const char *library);
