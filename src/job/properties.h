/* A run as a list of "what=value" properties, and how two such lists differ. */
#pragma once

#include "model/finding.h"

/* The one "what" that has many values in every run. */
#define PROPERTY_CPU_FEATURES "CPU features"

/* The process that the report is about; behind a healthy script, the one with the
 * most libraries. */
const struct process *properties_subject(const struct report *report);
/* Each is printable, so none holds a tab or a newline. `process` may be NULL. */
struct strings properties_of(struct arena *arena, const struct report *report,
                             const struct process *process);
/* Likely causes first: those that the finding's facts name, then libraries, variables, limits, CPU,
 * driver. */
struct differences properties_compare(struct arena *arena, const struct strings *good,
                                      const struct strings *bad, const struct finding *finding);
