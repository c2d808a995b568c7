/* A finding that names a cause comes before one that only counts, unless it weighs less. */
#include "rules/cuda/health/verdict.h"

#include <string.h>

#include "base/text.h"
#include "rules/ask.h"
#include "rules/length.h"

/* --expect-gpus alone decides the status, so that a node with a known dead GPU can stay in use. */
static void excuse_spare_gpus(struct arena *arena, const struct probe *probe,
                              struct finding *finding)
{
    if (!probe->expected_gpus || probe_count(probe, PROBE_OK) < probe->expected_gpus ||
        finding->severity != SEVERITY_ERROR)
        return;
    finding->severity = SEVERITY_WARNING;
    vec_add(arena, &finding->evidence, "As many GPUs passed as --expect-gpus asks for.");
    length_bound(arena, finding);
}

static void add_finding(struct arena *arena, struct report *report, struct finding finding)
{
    length_bound(arena, &finding);
    if (text_equal(report->findings.at[0].id, "ok"))
        report->findings.count = 0;
    vec_add(arena, &report->findings, finding);
    struct finding *all = report->findings.at;
    if (finding.severity > all[0].severity) {
        memmove(all + 1, all, (report->findings.count - 1) * sizeof *all);
        all[0] = finding;
    }
}

void health_add_findings(struct arena *arena, struct report *report)
{
    const struct context question = rules_question(arena, &report->evidence, NULL, ASK_PROBE);
    struct finding finding;
    excuse_spare_gpus(arena, &report->evidence.probe, report->findings.at);
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        if (rules_ask(&question, *rule, &finding))
            add_finding(arena, report, finding);
    report->verdict = report->findings.at[0];
}
