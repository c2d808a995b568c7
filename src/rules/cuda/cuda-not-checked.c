/* The probe was all that the user asked for, and it could not run. That must not read as `ok`. */
#include "rules/writers.h"

static bool check(struct context *it)
{
    const struct probe *probe = &it->evidence->probe;
    if (it->evidence->mode != MODE_PROBE || probe->status != PROBE_SKIPPED)
        return false;
    it->finding.severity = SEVERITY_WARNING;
    set_summary(it, "no kernel was run: %s", probe->reason);
    add_fix(it, "run it again on a node with a GPU, inside a job that has been given one");
    return true;
}

const struct rule rule_cuda_not_checked = {
    .id = "cuda-not-checked",
    .check = check,
    .questions = ASK_RUN,
    .precedence = PRECEDENCE_UNSPECIFIC,
    .actor = ACTOR_USER,
    .summary = "the CUDA stack could not be checked",
    .explanation = "The check that was asked for was skipped, for the reason given. The CUDA stack "
                   "is known neither to work nor to be broken, so this is a warning.",
};
