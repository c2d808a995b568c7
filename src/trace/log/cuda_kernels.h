/* The kernels that a process had in flight at its end, and the threads that were waiting. */
#pragma once

#include "model/cuda_state.h"
#include "trace/log/log_reader.h"

void cuda_kernels_read(const struct log_reader *reader, const struct cuda_state *state);
