/* What the files of a process say about its use of CUDA. */
#pragma once

#include "model/process.h"

/* For a process that the auditor did not see into: whether it uses CUDA, or AddressSanitizer. */
void cuda_files_classify(struct process *process);
/* Which libcuda the loader gives it, by which rule, and which others there are. */
void cuda_files_find_drivers(struct arena *arena, const struct process *process,
                             struct driver_search *search);
void cuda_files_find_runtime(struct arena *arena, struct process *process);
void cuda_files_read_code(struct arena *arena, struct process *process);
