/* Which failure of NCCL, if any, ended a process; and which error of the driver lies beneath it. */
#pragma once

#include "rules/tie.h"

struct nccl_blame {
    const struct nccl_failure *failure; /* NULL if none has a tie */
    enum tie tie;
};

struct nccl_blame nccl_blame(const struct process *process);
/* The first of the failures that lead to this one. */
const struct nccl_failure *nccl_first_failure(const struct nccl_use *nccl,
                                              const struct nccl_failure *failure);
/* The warnings that NCCL made during the work that failed, in order. */
struct strings nccl_warnings_of(struct arena *arena, const struct nccl_use *nccl,
                                const struct nccl_failure *failure);
/* NCCL failed because CUDA did. */
bool nccl_failed_in_cuda(const struct nccl_use *nccl, const struct nccl_failure *failure);
/* It has the word NCCL, or one of NCCL's names. */
bool nccl_is_spoken_of(const struct message *message);
/* Where the script met the failure; or NULL. */
const struct frame *nccl_script_frame(const struct process *process,
                                      const struct nccl_failure *failure);
