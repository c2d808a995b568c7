/* Applies the rules to the evidence, and chooses the verdict. */
#pragma once

#include "model/finding.h"

/* Fills in the rest of a report that has its evidence. */
void rules_judge(struct arena *arena, struct report *report);
struct job_hang;
/* Makes the verdict of one rank's saved report, which has a process, that of its whole job. */
void rules_judge_job(struct arena *arena, struct report *report, const struct job_hang *hang);
/* Adds a line of evidence that came too late to be judged, such as how a rerun ended. */
void rules_amend(struct arena *arena, struct finding *finding, const char *line);
