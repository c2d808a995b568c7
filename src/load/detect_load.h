/* Obstacles in the dynamic loader. */
#pragma once

#include "load/detection.h"

/* At start-up. With `thorough`, versions and symbols are checked too. */
void detect_at_start(struct detection *detection, struct link_map *link, bool thorough);
/* In dlopen, dlsym and lazy binding. */
void detect_later(struct detection *detection);
