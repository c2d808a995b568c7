/* Fewer GPUs passed the probe than --expect-gpus asks for. */
#include "base/text.h"
#include "rules/cuda/health/checks.h"

enum { LINE_LIMIT = 8 };

static void add_reason(struct context *it, struct strings *reasons, const char *key, int count,
                       const char *words)
{
    if (!count)
        return;
    vec_add(it->arena, reasons, arena_printf(it->arena, "%d %s", count, words));
    add_to_key(it, arena_printf(it->arena, "%s=%d", key, count));
}

static void describe_gpus(struct context *it, const struct probe *probe)
{
    int count = 0;
    if (!probe->devices.count && probe->reason)
        add_evidence(it, "The probe reached no GPU: %s.", probe->reason);
    vec_each (device, &probe->devices)
        if (device->status != PROBE_OK && count++ < LINE_LIMIT)
            add_evidence(it, "%s %s: %s.", health_gpu_words(it, device->ordinal, device->bus_id),
                         device->status == PROBE_FAILED ? "failed" : "was not checked",
                         device->reason);
    if (count > LINE_LIMIT)
        add_evidence(it, "%d more did not pass.", count - LINE_LIMIT);
}

/* Returns whether the environment may be what hides some. */
static bool describe_missing(struct context *it, const struct probe *probe)
{
    const struct gpu_node *node = &it->evidence->gpu_node;
    const char *visible = strings_value(&node->environment, "CUDA_VISIBLE_DEVICES");
    struct strings bus_ids = {0};
    vec_each (device, &probe->devices)
        if (device->bus_id)
            vec_add(it->arena, &bus_ids, device->bus_id);
    add_to_key(it, strings_join(it->arena, &bus_ids, ","));
    if (bus_ids.count)
        add_evidence(it, "The visible ones are at %s.", brief_list(it, &bus_ids, 2 * LINE_LIMIT));
    if (node->gpus)
        add_evidence(it, "The node lists %d GPU%s.", node->gpus, text_plural(node->gpus));
    if (visible) {
        add_evidence(it, "CUDA_VISIBLE_DEVICES is %s.", quoted(it, brief(it, visible)));
        add_fact(it, "variable", "CUDA_VISIBLE_DEVICES");
        add_fix(it, "run it without CUDA_VISIBLE_DEVICES, or in a job that has all the GPUs");
    }
    add_fix(it, "have the administrator compare lspci -d 10de: with nvidia-smi -L, and see the Xid "
                "lines in dmesg");
    return visible != NULL;
}

static bool check(struct context *it)
{
    const struct probe *probe = &it->evidence->probe;
    /* A probe that never got to count them does not know that any is missing. */
    bool has_counted = probe->devices.count || probe->fault.cause == PROBE_NO_DEVICE;
    int expected = probe->expected_gpus,
        visible = has_counted ? (int)probe->devices.count : expected;
    int passed = probe_count(probe, PROBE_OK), failed = probe_count(probe, PROBE_FAILED);
    int missing = expected > visible ? expected - visible : 0, open = visible - passed - failed;
    if (passed >= expected)
        return false;
    struct strings reasons = {0};
    add_reason(it, &reasons, "missing", missing, "not visible");
    add_reason(it, &reasons, "failed", failed, "failed");
    add_reason(it, &reasons, "unchecked", open, "not checked");
    set_summary(it, "%d of %d expected GPU%s passed: %s", passed, expected, text_plural(expected),
                strings_join(it->arena, &reasons, ", "));
    describe_gpus(it, probe);
    bool may_be_hidden = missing && describe_missing(it, probe);
    if (failed)
        add_fix(it, "take the node out of service until the GPUs that failed pass again");
    if (open)
        add_fix(it, "remove what kept the GPUs from being checked, and run it again");
    bool is_nodes = probe->status == PROBE_FAILED || (missing && !may_be_hidden);
    it->finding.actor = is_nodes ? ACTOR_ADMINISTRATOR : ACTOR_USER;
    add_evidence(it, "Who must act: %s.",
                 is_nodes ? "the administrator" : "whoever runs this check");
    return true;
}

const struct rule rule_cuda_too_few_gpus = {
    .id = "cuda-too-few-gpus",
    .check = check,
    .questions = ASK_PROBE,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_ADMINISTRATOR,
    .facts = "variable",
    .summary = "fewer GPUs passed the probe than --expect-gpus asks for",
    .explanation =
        "A GPU counts only if the probe saw it, checked it and found no fault. The finding says "
        "how "
        "many were not visible, failed or were not checked, and why.\n"
        "A GPU that has fallen off the bus is simply absent, and the others pass: only the count "
        "shows it. CUDA_VISIBLE_DEVICES, a job's cgroup or a container can hide GPUs too. "
        "--probe=full does not check a GPU that another process is using.",
};
