/* Suspects among what CUDA refused. */
#pragma once

#include "rules/writers.h"

/* The process's failure of CUDA, if that has no tie; and GPU memory that an MPI may have met. */
void cuda_add_leads(struct context *it);
