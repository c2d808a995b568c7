/* What the dynamic loader would map, at start-up and for dlopen. */
#pragma once

#include "ldso/link_map.h"

/* Maps what the loader maps at start-up. Unlike the loader, it goes on after a failure. */
struct link_map *ldso_start(struct arena *arena, const struct link_inputs *inputs);
/* dlopen. `directory` is the working directory at the time, or NULL. */
struct dso *ldso_open(struct link_map *link, struct dso *caller, const char *name,
                      const char *directory);
