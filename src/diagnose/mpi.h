/* Which MPI and which launcher each process has. */
#pragma once

#include "diagnose/session.h"

/* After the ranks and the loaded objects are known. A healthy job that nobody reads pays nothing.
 */
void mpi_examine(struct session *session, struct evidence *evidence);
/* Whether cudiag is a rank, and has a socket to its launcher. */
bool mpi_can_pass_abort_on(const struct session *session);
/* Sends the request that the program was kept from sending. The launcher then ends cudiag. */
void mpi_pass_abort_on(const struct session *session);
