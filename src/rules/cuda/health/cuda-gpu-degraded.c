/* A GPU computes rightly, but gives less than it should. */
#include "rules/cuda/health/checks.h"

static bool check(struct context *it)
{
    if (!health_describe_checks(it, CHECK_WARNING))
        return false;
    it->finding.severity = SEVERITY_WARNING;
    add_evidence(it, "Who must act: the administrator.");
    add_caveat(it, "A setting, or how the node is built, may account for it.");
    return true;
}

const struct rule rule_cuda_gpu_degraded = {
    .id = "cuda-gpu-degraded",
    .check = check,
    .questions = ASK_PROBE,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_ADMINISTRATOR,
    .facts = "bus_id check host ordinal",
    .summary = "a GPU works, but gives less than it should",
    .explanation =
        "Under --probe=full a GPU was slower than its hardware allows, or than like GPUs on the "
        "node or in the merged records; its clock was lowered because of heat; or its PCIe link "
        "was "
        "narrower or slower than it can be. A parallel job runs at the pace of its slowest GPU.\n"
        "A power limit, a setting of the clocks or a slot with fewer lanes can be meant, so this "
        "is "
        "a warning, and the GPU still passes for --expect-gpus.",
};
