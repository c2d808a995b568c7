/* The changes that no trial may make, since it must not do what the job would not. */
#pragma once

#include "diagnose/bisect/changes.h"
#include "trace/request.h"

/* By their names, and by what GOOD would bring in. It reads files. */
void untested_choose(struct arena *arena, struct setting_changes *changes);
/* By what a run's scripts need, and where it wrote. It began at `start_ns` by the wall clock. This
 * reads files too. */
void untested_learn(struct arena *arena, struct setting_changes *changes,
                    const struct accesses *accesses, int64_t start_ns);
