/* Applies the rules to the evidence, and chooses the verdict. */
#pragma once

#include "model/finding.h"

/* Fills in the rest of a report that has its evidence. */
void rules_judge(struct arena *arena, struct report *report);
/* Adds a line of evidence that came too late to be judged, such as how a rerun ended. */
void rules_amend(struct arena *arena, struct finding *finding, const char *line);
