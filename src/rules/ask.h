/* Finds a rule, and puts a question to it. */
#pragma once

#include "rules/rule.h"

/* In any letter case; NULL if there is no such id. */
const struct rule *rules_find(const char *id);
bool rules_has_id(const char *id);
/* False for the ids that only say how a program ended. */
bool rules_name_cause(const char *id);

struct context rules_question(struct arena *arena, const struct evidence *evidence,
                              const struct process *process, enum question question);
/* Returns whether the rule takes such questions and fits, and only then sets the finding. */
bool rules_ask(const struct context *question, const struct rule *rule, struct finding *finding);
