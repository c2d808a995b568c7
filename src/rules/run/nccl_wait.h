/* A hang while the ranks of an NCCL communicator gather. */
#pragma once

#include "rules/writers.h"

/* If the process waits so: the summary, who came, the key and the fix. If another process of the
 * run does, only the evidence, and the answer is false. */
bool nccl_wait_describe(struct context *it);
