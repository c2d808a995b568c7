/* Asks every rule about a saved report, and prints each id with "explains", "warns" or "silent".
 * The findings cannot tell: they leave out a rule that fits where a higher one does too.
 * It fails if a finding has a fact that is not listed for its id.
 *   ask-rules REPORT */
#include <stdio.h>

#include "base/file.h"
#include "report/json/json.h"
#include "rules/ask.h"
#include "rules/site/facts.h"

enum { FILE_LIMIT = 64 << 20 };

static const char *answer(struct arena *arena, const struct evidence *evidence,
                          const struct rule *rule)
{
    struct finding finding;
    struct context question = rules_question(arena, evidence, NULL, ASK_RUN);
    bool explains = rules_ask(&question, rule, &finding), warns = false;
    question.question = ASK_PROBE;
    explains |= rules_ask(&question, rule, &finding);
    question.question = ASK_BISECTION;
    explains |= rules_ask(&question, rule, &finding);
    vec_each (process, &evidence->processes) {
        question = rules_question(arena, evidence, process, ASK_FAILURE);
        explains |= outcome_failed(&process->outcome) && rules_ask(&question, rule, &finding);
        question.question = ASK_WARNING;
        warns |= rules_ask(&question, rule, &finding);
    }
    return explains ? "explains" : warns ? "warns" : "silent";
}

static bool facts_are_listed(const struct report *report, struct error *error)
{
    vec_each (finding, &report->findings) {
        const struct rule *rule = rules_find(finding->id);
        vec_each (fact, &finding->facts)
            if (rule && rule->questions != ASK_DEFAULT && !facts_include(rule, fact->name))
                return error_set(error, "%s does not list its fact %s", rule->id, fact->name);
    }
    return true;
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    struct report report = {0};
    struct error error = {"no report can be read"};
    size_t size;
    const char *text = argc == 2 ? file_read(&arena, argv[1], FILE_LIMIT, &size) : NULL;
    if (!text || !json_report_read(&arena, text, size, &report, &error) ||
        !facts_are_listed(&report, &error)) {
        fprintf(stderr, "ask-rules: %s\n", error.text);
        return 1;
    }
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        printf("%s %s\n", (*rule)->id, answer(&arena, &report.evidence, *rule));
    return 0;
}
