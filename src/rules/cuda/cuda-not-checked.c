/* The probe was all that the user asked for, and it could not run. That must not read as `ok`. */
#include "base/text.h"
#include "rules/cuda/health/checks.h"

static void describe_full(struct context *it, const struct probe *probe)
{
    int count = probe_count(probe, PROBE_SKIPPED);
    set_summary(it, "%d of %zu GPU%s could not be checked in full", count, probe->devices.count,
                text_plural(probe->devices.count));
    vec_each (device, &probe->devices)
        if (device->status == PROBE_SKIPPED)
            add_evidence(it, "%s: %s.", health_gpu_words(it, device->ordinal, device->bus_id),
                         device->reason);
    add_to_key(it, probe->fault.call ? probe->fault.call : probe->nvml_error ? "nvml" : "full");
    add_fix(it, probe->fault.call   ? "run it with a libcuda that offers that call"
                : probe->nvml_error ? "run it where nvidia-smi works"
                                    : "run it again when nvidia-smi shows the GPUs idle");
}

static bool check(struct context *it)
{
    const struct probe *probe = &it->evidence->probe;
    if (it->evidence->mode != MODE_PROBE || probe->status != PROBE_SKIPPED)
        return false;
    it->finding.severity = SEVERITY_WARNING;
    if (probe->full &&
        (probe->fault.cause == PROBE_SPARED || probe->fault.cause == PROBE_NOT_REACHED)) {
        describe_full(it, probe);
        return true;
    }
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
