/* The node's CUDA stack is at fault, whatever the program. */
#include "model/rule.h"

static bool explain_stack(const struct inquiry *inquiry, struct finding *finding)
{
    const struct probe *probe = &inquiry->evidence->probe;
    if (!probe->attempted || probe->status != PROBE_FAILED)
        return false;
    finding->subject = probe->libcuda;
    finding_summary(inquiry->arena, finding, "the CUDA probe failed: %s", probe->reason);
    if (probe->libcuda)
        finding_evidence(inquiry->arena, finding, "The driver library was %s.", probe->libcuda);
    finding_fix(inquiry->arena, finding,
                "send the output of cudiag --probe -v to the node's administrator");
    return true;
}

const struct rule rule_cuda_node_fault = {
    .id = "cuda-node-fault",
    .rank = RANK_CUDA,
    .summary = "the node's driver or GPU does not work",
    .explanation = "The probe, which needs nothing but the driver, got an error, crashed, hung or "
                   "computed a wrong result.",
    .explain_stack = explain_stack,
};
