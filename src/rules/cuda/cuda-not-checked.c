/* The probe was all that the user asked for, and it could not run. That must not read as `ok`. */
#include "model/rule.h"

static bool explain_stack(const struct inquiry *inquiry, struct finding *finding)
{
    const struct probe *probe = &inquiry->evidence->probe;
    if (inquiry->evidence->mode != MODE_PROBE || probe->status != PROBE_SKIPPED)
        return false;
    finding->severity = SEVERITY_WARNING;
    finding_summary(inquiry->arena, finding, "no kernel was run: %s", probe->reason);
    finding_fix(inquiry->arena, finding,
                "run it again on a node with a GPU, inside a job that has been given one");
    return true;
}

const struct rule rule_cuda_not_checked = {
    .id = "cuda-not-checked",
    .rank = RANK_UNSPECIFIC,
    .summary = "the CUDA stack could not be checked",
    .explanation = "The check that was asked for was skipped, for the reason given. The CUDA stack "
                   "is known neither to "
                   "work nor to be broken, so this is a warning.",
    .explain_stack = explain_stack,
};
