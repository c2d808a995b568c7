/* What the objects of a process say about its use of CUDA. `paths` has the program's first. */
#pragma once

#include "model/process.h"

/* For a process that the auditor did not see into: whether it uses CUDA, or AddressSanitizer. */
void gpu_objects_classify(struct process *process, const struct strings *paths);
/* Notes the newest CUDA runtime among them. */
void gpu_objects_find_runtime(struct arena *arena, struct process *process,
                              const struct strings *paths);
/* Lists the GPUs that the device code of each was built for. */
void gpu_objects_read_code(struct arena *arena, struct process *process,
                           const struct strings *paths);
