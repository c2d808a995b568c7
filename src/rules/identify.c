/* A key cannot be had from a finding's words, so the saved evidence is judged again. */
#include "rules/identify.h"

#include "rules/ask.h"
#include "rules/writers.h"

/* Asks the finding's own rule again. A record of --collect keeps only a part of the evidence, which
 * may now answer another question than it did. */
static bool ask_again(struct arena *arena, const struct evidence *evidence,
                      const struct process *process, const struct rule *rule,
                      struct finding *finding)
{
    struct context first =
        rules_question(arena, evidence, process, process ? ASK_FAILURE : ASK_RUN);
    struct context second = rules_question(arena, evidence, process, ASK_WARNING);
    return rules_ask(&first, rule, finding) || (process && rules_ask(&second, rule, finding));
}

static void identify(struct arena *arena, const struct evidence *evidence,
                     const struct process *process, struct finding *finding)
{
    const struct rule *rule = rules_find(finding->id);
    struct finding again;
    if (finding->key)
        return;
    if (!rule || !ask_again(arena, evidence, process, rule, &again)) {
        struct context it = rules_question(arena, evidence, process, ASK_FAILURE);
        it.finding = (struct finding){.id = finding->id,
                                      .subject = finding->subject,
                                      .actor = rule ? rule->actor : ACTOR_UNKNOWN};
        again = finish_finding(&it);
    }
    finding->key = again.key;
    finding->actor = again.actor;
    finding->facts = again.facts;
}

void rules_identify(struct arena *arena, struct report *report)
{
    const struct evidence *evidence = &report->evidence;
    const struct process *chosen = report_verdict_process(report);
    identify(arena, evidence, chosen, &report->verdict);
    vec_each (finding, &report->findings) {
        if (finding == report->findings.at)
            identify(arena, evidence, chosen, finding);
        else if (evidence->mode == MODE_MERGED) /* it has the first cause's evidence only */
            identify(arena, &(struct evidence){0}, NULL, finding);
        else
            identify(arena, evidence, evidence_process(evidence, finding->pid), finding);
    }
}
