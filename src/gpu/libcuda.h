/* The copies of the driver's library that a process could get. */
#pragma once

#include "ldso/link_map.h"
#include "model/process.h"

/* Which libcuda the loader gives the process, by which rule, and which others there are.
 * `link` is its link map, or NULL if no dynamic loader brings it up. */
void libcuda_find(struct arena *arena, const struct process *process, struct link_map *link,
                  struct driver_search *search);
