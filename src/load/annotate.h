/* The part of the annotation that a prediction shares. */
#pragma once

#include "ldso/link_map.h"
#include "model/process.h"

/* Records a dependency cycle and a damaged cache. */
void annotate_cycle_and_cache(struct arena *arena, struct loading *loading, struct link_map *link);
/* Gives a process that was not run the objects that it would have. */
void annotate_prediction(struct arena *arena, struct process *process, struct link_map *link,
                         bool with_choices);
