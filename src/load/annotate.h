/* Says of each object who asked for it, which rule found it, and what it shadows. */
#pragma once

#include "ldso/link_map.h"
#include "model/process.h"

/* Fills `needed_by` and `found_by` of each object, and the choices behind --tree. */
void annotate_process(struct arena *arena, struct process *process);
/* Records a dependency cycle and a damaged cache. */
void annotate_cycle_and_cache(struct arena *arena, struct loading *loading, struct link_map *link);
/* Gives a process that was not run the objects that it would have. */
void annotate_prediction(struct arena *arena, struct process *process, struct link_map *link,
                         bool with_choices);
