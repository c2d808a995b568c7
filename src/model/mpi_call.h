/* The call of MPI that a thread is in. One of NCCL counts as such. */
#pragma once

#include "model/frame.h"

/* The outermost frame of that call, or NULL. A callback into the program is outside it. */
const struct frame *mpi_call_entry(const struct frames *frames);
/* As the standard spells it for C, whatever the binding: "MPI_Send". "MPI" if it has no name. */
const char *mpi_call_name(struct arena *arena, const struct frames *frames);
/* mpi4py calls MPI_Finalize when the script has ended, even by an exception. */
bool mpi_call_follows_script(const struct frames *frames);
/* MPI_Init or ncclCommInitRank, which every rank must reach before any goes on. */
bool mpi_call_gathers_ranks(const char *name);
bool mpi_call_is_nccls(const char *name);
/* It returns at once, so a program waits by calling it again and again. */
bool mpi_call_polls(const char *name);
/* It waits for one message or request, and not for all ranks to make the same call. */
bool mpi_call_is_point_to_point(const char *name);
