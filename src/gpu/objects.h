/* What the files of a process say about its use of CUDA. */
#pragma once

#include "model/process.h"

/* For a process that the auditor did not see into: whether it uses CUDA, or AddressSanitizer. */
void gpu_objects_classify(struct process *process);
/* Which libcuda the loader gives it, by which rule, and which others there are. */
void libcuda_find(struct arena *arena, const struct process *process, struct driver_search *search);
void gpu_objects_find_runtime(struct arena *arena, struct process *process);
void gpu_objects_read_code(struct arena *arena, struct process *process);
