/* A healthy NCCL gets many errors from the driver, and its own messages all speak of CUDA. */
#include "rules/cuda/nccl/beneath.h"

#include "model/cuda_error.h"
#include "rules/cuda/nccl/tie.h"
#include "rules/cuda/nccl/words.h"
#include "rules/cuda/spoken.h"

static bool lies_beneath(const struct nccl_use *nccl, const struct nccl_failure *failure,
                         const struct cuda_call *call, int error, enum cuda_cause cause)
{
    SCRATCH_ARENA(scratch);
    struct message warnings = {.lines = nccl_warnings_of(&scratch, nccl, failure)};
    if (!nccl_failed_in_cuda(nccl, failure))
        return false;
    if (cause < CAUSE_NO_IMAGE || cause == CAUSE_AFTER_FORK)
        return true;
    if (call->name && call->time_ns < failure->since_ns && !cuda_error_lasts(error))
        return false;
    return warnings.lines.count ? cuda_error_is_in(&warnings, error)
                                : call->name && !cuda_is_misfit(cause);
}

bool nccl_decides_tie(const struct process *process, const struct cuda_call *call, int error,
                      enum cuda_cause cause, enum tie *tie)
{
    struct nccl_blame blame = nccl_blame(process);
    if (blame.failure)
        *tie = lies_beneath(&process->nccl, blame.failure, call, error, cause) ? TIE_ERROR_NAMED
                                                                               : TIE_NONE;
    /* Merely giving up is no stronger a tie for NCCL than for the driver. */
    return blame.failure &&
           (*tie || blame.tie > TIE_GAVE_UP || call->time_ns < blame.failure->time_ns);
}

void nccl_describe_above(struct context *it)
{
    const struct nccl_failure *failure = it->process ? nccl_blame(it->process).failure : NULL;
    if (!failure || !nccl_failed_in_cuda(&it->process->nccl, failure))
        return;
    add_evidence(it, "The program met this in NCCL: %s returned %s.", brief(it, failure->call),
                 nccl_error_words(it, failure));
    nccl_quote_warnings(it, failure);
}
