/* The names of the facts that a finding may have: its rule's own, and those that it gains later. */
#pragma once

#include "rules/rule.h"

struct fact_group {
    const char *label, *when;
    const char *names;
    bool (*is_gained_by)(const struct rule *rule);
    bool (*has_those_of)(const struct rule *rule); /* besides `names`; may be NULL */
};

/* It ends with a zeroed entry. */
extern const struct fact_group fact_groups[];

struct strings facts_of_rule(struct arena *arena, const struct rule *rule);
struct strings facts_of_group(struct arena *arena, const struct fact_group *group);
bool facts_include(const struct rule *rule, const char *name);
