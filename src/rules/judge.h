/* Applies the rules to the evidence, and chooses the verdict. */
#pragma once

#include "model/rule.h"

/* Fills in the rest of a report that has its evidence. */
void rules_judge(struct arena *arena, struct report *report);
/* Gives a key, an actor and facts to the findings of a report from release 1.0, which has none. */
void rules_identify(struct arena *arena, struct report *report);
/* In any letter case; NULL if there is no such id. */
const struct rule *rules_find(const char *id);
/* False for the ids that only say how a program ended. */
bool rules_name_cause(const char *id);
