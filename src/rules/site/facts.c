/* Each group stands for a step that follows the rule: finish_finding, step_describe, gain_cause,
 * job_hang_conclude and bisect_amend_verdict. */
#include "rules/site/facts.h"

#include "base/text.h"
#include "rules/conclusion.h"

static bool is_any(const struct rule *rule)
{
    return rule->questions != ASK_DEFAULT;
}

static bool explains_failure(const struct rule *rule)
{
    return rule->questions & (ASK_FAILURE | ASK_BISECTION);
}

static bool is_of_bisection(const struct rule *rule)
{
    return rule->questions & ASK_BISECTION;
}

static bool is_plain(const struct rule *rule)
{
    return rule->is_plain;
}

const struct fact_group fact_groups[] = {
    {"file", "if it is about a program or a file", "library path program", is_any, NULL},
    {"step", "if a script started the program", "line script", explains_failure, NULL},
    {"job", "in a job that hangs", "pattern ranks", explains_failure, NULL},
    {"bisect", "under --bisect", "", explains_failure, is_of_bisection},
    {"cause", "if a cause lies behind it", "cause", conclusion_may_gain_cause,
     conclusion_may_be_cause},
    {"plain", "from the verdict that it replaces", "", is_of_bisection, is_plain},
    {0},
};

static void add_names(struct arena *arena, struct strings *list, const char *text)
{
    struct strings names = text_split(arena, text ? text : "", " ");
    vec_each (name, &names)
        if (**name && !strings_contain(list, *name))
            vec_add(arena, list, *name);
}

struct strings facts_of_rule(struct arena *arena, const struct rule *rule)
{
    struct strings names = {0};
    add_names(arena, &names, rule->facts);
    return names;
}

struct strings facts_of_group(struct arena *arena, const struct fact_group *group)
{
    struct strings names = {0};
    add_names(arena, &names, group->names);
    for (const struct rule *const *rule = rule_registry; group->has_those_of && *rule; rule++)
        if (group->has_those_of(*rule))
            add_names(arena, &names, (*rule)->facts);
    return names;
}

bool facts_include(const struct rule *rule, const char *name)
{
    SCRATCH_ARENA(scratch);
    struct strings names = facts_of_rule(&scratch, rule);
    for (const struct fact_group *group = fact_groups;
         group->label && !strings_contain(&names, name); group++)
        if (group->is_gained_by(rule))
            names = facts_of_group(&scratch, group);
    return strings_contain(&names, name);
}
