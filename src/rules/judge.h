/* Applies the rules to the evidence, and chooses the verdict. */
#pragma once

#include "rules/ask.h"

/* Fills in the rest of a report that has its evidence. */
void rules_judge(struct arena *arena, struct report *report);
