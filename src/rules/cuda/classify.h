/* One driver error has several causes, and one cause shows as several errors. They are told apart
 * here, once, so that at most one rule about CUDA speaks for a process. */
#pragma once

#include "rules/cuda/failure.h"

/* `process` is NULL for the probe. */
struct cuda_failure cuda_classify(const struct evidence *evidence, const struct process *process);
