/* Each rule starts from a blank finding, so one that does not fit leaves nothing behind. */
#include "rules/ask.h"

#include <strings.h>

#include "rules/writers.h"

const struct rule *rules_find(const char *id)
{
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        if (strcasecmp((*rule)->id, id) == 0)
            return *rule;
    return NULL;
}

bool rules_has_id(const char *id)
{
    return rules_find(id) != NULL;
}

bool rules_name_cause(const char *id)
{
    const struct rule *rule = rules_find(id);
    return !rule || rule->precedence != PRECEDENCE_UNSPECIFIC;
}

struct context rules_question(struct arena *arena, const struct evidence *evidence,
                              const struct process *process, enum question question)
{
    return (struct context){
        .arena = arena, .evidence = evidence, .process = process, .question = question};
}

static struct context blank(struct context question, const struct rule *rule)
{
    const struct process *process = question.process;
    question.finding =
        (struct finding){.id = rule->id,
                         .severity = question.question == ASK_WARNING   ? SEVERITY_WARNING
                                     : question.question == ASK_DEFAULT ? SEVERITY_NOTE
                                                                        : SEVERITY_ERROR,
                         .actor = rule->actor,
                         .pid = process ? process->pid : 0,
                         .subject = process ? process_name(process) : NULL};
    return question;
}

bool rules_ask(const struct context *question, const struct rule *rule, struct finding *finding)
{
    if (!(rule->questions & question->question))
        return false;
    struct context it = blank(*question, rule);
    if (!rule->check(&it))
        return false;
    *finding = finish_finding(&it);
    return true;
}
