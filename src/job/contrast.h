/* How the runs of one cause differ from the others. */
#pragma once

#include "job/tally.h"
#include "model/finding.h"

/* Adds those whose `what` is new. `healthy`: the others succeeded, rather than being killed. */
void contrast_add(struct arena *arena, const struct tally *failed, const struct tally *others,
                  bool healthy, const struct finding *finding, struct differences *differences);
