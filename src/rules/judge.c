/* One cause gives one finding: each process gets the most specific rule that fits it. */
#include "rules/judge.h"

#include <strings.h>

#include "base/text.h"
#include "rules/job/process_tree.h"

enum { FINDING_LIMIT = 20 };

extern const struct rule rule_ok;

struct conclusion {
    const struct rule *rule; /* NULL if none fits */
    struct finding finding;
};

const struct rule *rules_find(const char *id)
{
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        if (strcasecmp((*rule)->id, id) == 0)
            return *rule;
    return NULL;
}

bool rules_name_cause(const char *id)
{
    return rules_find(id)->rank != RANK_UNSPECIFIC;
}

static struct finding blank(const struct inquiry *inquiry, const struct rule *rule,
                            enum severity severity)
{
    const struct process *process = inquiry->process;
    return (struct finding){.id = rule->id,
                            .severity = severity,
                            .pid = process ? process->pid : 0,
                            .subject = process ? process_name(process) : NULL};
}

static struct conclusion conclude(const struct inquiry *inquiry)
{
    struct conclusion best = {0};
    for (const struct rule *const *rule = rule_registry; *rule; rule++) {
        bool (*ask)(const struct inquiry *, struct finding *) =
            inquiry->process ? (*rule)->explain : (*rule)->explain_stack;
        struct finding finding = blank(inquiry, *rule, SEVERITY_ERROR);
        if (*rule != &rule_ok && ask && (!best.rule || (*rule)->rank < best.rule->rank) &&
            ask(inquiry, &finding))
            best = (struct conclusion){*rule, finding};
    }
    return best;
}

static bool is_specific(const struct conclusion *conclusion)
{
    return conclusion->rule && conclusion->rule->rank != RANK_UNSPECIFIC;
}

/* After a timeout: one that is still starting, then the user's own, then one that uses the CPU. */
static int suspicion(const struct process *process)
{
    bool busy = false;
    vec_each (group, &process->stall.threads)
        busy |= group->activity == ACTIVITY_RUNNING;
    return 4 * process_is_starting(process) + 2 * !process_is_system_tool(process) + busy;
}

/* Among causes that all could explain the failure, the one that came first. */
static bool comes_before(const struct process *a, const struct process *b)
{
    return a->outcome.ending == ENDING_TIMEOUT ? suspicion(a) > suspicion(b)
                                               : a->end_ns < b->end_ns;
}

static const struct process *choose_process(const struct evidence *evidence,
                                            const struct conclusion *conclusions)
{
    const struct process *top = evidence_top(evidence), *first = NULL;
    if (!top || !outcome_failed(&top->outcome))
        return top;
    vec_each (process, &evidence->processes)
        if (process != top && is_specific(&conclusions[process - evidence->processes.at]) &&
            process_tree_can_explain(evidence, process) && (!first || comes_before(process, first)))
            first = process;
    if (!first && top->outcome.ending == ENDING_EXIT)
        first = process_tree_first_failed_rank(evidence);
    /* A program that is stuck itself may have an idle helper. */
    if (first && top->outcome.ending == ENDING_TIMEOUT && suspicion(top) > suspicion(first))
        return top;
    return first ? first : top;
}

static void add_finding(struct arena *arena, struct report *report, struct finding finding)
{
    vec_each (known, &report->findings)
        if (text_equal(known->id, finding.id) && text_equal(known->subject, finding.subject))
            return;
    if (report->findings.count < FINDING_LIMIT)
        vec_add(arena, &report->findings, finding);
    else
        report->findings_left_out++;
}

static struct finding as_warning(struct finding finding)
{
    finding.severity = finding.severity == SEVERITY_ERROR ? SEVERITY_WARNING : finding.severity;
    return finding;
}

static void add_side_findings(struct arena *arena, struct report *report,
                              const struct conclusion *conclusions, const struct process *chosen)
{
    const struct evidence *evidence = &report->evidence;
    for (size_t i = 0; i < evidence->processes.count; i++) {
        const struct process *process = &evidence->processes.at[i];
        const struct conclusion *conclusion = &conclusions[i];
        if (process != chosen && is_specific(conclusion) &&
            !process_tree_is_victim(evidence, process) &&
            process->outcome.ending != ENDING_TIMEOUT &&
            !process_tree_is_ancestor(evidence, process, chosen))
            add_finding(arena, report, as_warning(conclusion->finding));
        for (const struct rule *const *rule = rule_registry; *rule; rule++) {
            struct inquiry inquiry = {arena, evidence, process};
            struct finding finding = blank(&inquiry, *rule, SEVERITY_WARNING);
            if ((*rule)->warn && *rule != conclusion->rule && (*rule)->warn(&inquiry, &finding))
                add_finding(arena, report, finding);
        }
    }
}

void rules_judge(struct arena *arena, struct report *report)
{
    struct evidence *evidence = &report->evidence;
    struct conclusion *conclusions =
        arena_alloc(arena, evidence->processes.count * sizeof *conclusions);
    for (size_t i = 0; i < evidence->processes.count; i++) {
        const struct process *process = &evidence->processes.at[i];
        if (outcome_failed(&process->outcome) ||
            (process->outcome.ending == ENDING_UNSEEN && evidence->mode != MODE_RUN))
            conclusions[i] = conclude(&(struct inquiry){arena, evidence, process});
    }
    struct conclusion stack = conclude(&(struct inquiry){arena, evidence, NULL});

    const struct process *chosen = choose_process(evidence, conclusions);
    struct conclusion verdict = chosen ? conclusions[chosen - evidence->processes.at] : stack;
    if (!verdict.rule) {
        struct inquiry inquiry = {arena, evidence, chosen};
        verdict.finding = blank(&inquiry, &rule_ok, SEVERITY_NOTE);
        rule_ok.explain(&inquiry, &verdict.finding);
    }
    if (chosen)
        process_tree_tell_doubt(&(struct inquiry){arena, evidence, chosen}, &verdict.finding);
    report->verdict = verdict.finding;
    report->verdict_process = chosen ? (int)(chosen - evidence->processes.at) : -1;
    report->findings.count = report->findings_left_out = 0;
    add_finding(arena, report, verdict.finding);
    /* A program that ran has its own verdict, and one that succeeded has no errors. */
    if (chosen && stack.rule)
        add_finding(arena, report,
                    evidence->mode == MODE_LINK_MODES ? stack.finding : as_warning(stack.finding));
    add_side_findings(arena, report, conclusions, chosen);
    if (chosen) {
        evidence->outcome.stage = chosen->outcome.stage;
        evidence->outcome.stage_assumed = chosen->outcome.stage_assumed;
    }
}
