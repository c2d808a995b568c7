/* What a run's report says of the changes. This decides only their order. Both read files. */
#pragma once

#include "diagnose/bisect/changes.h"
#include "trace/request.h"

/* Gives each change its tier, by the first run. */
void suspects_rank(struct setting_changes *changes, const struct report *report,
                   const struct accesses *accesses);
/* Those of the `made` changes that a trial's other failure points to. With `guesses`, the variable
 * that it asked for last counts too. */
struct numbers suspects_blamed(struct arena *arena, const struct setting_changes *changes,
                               const struct numbers *made, const struct report *report,
                               bool guesses);
