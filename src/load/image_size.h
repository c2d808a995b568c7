/* Images that are too large for the process's memory. */
#pragma once

#include "load/load_replay.h"

/* Fills the obstacle if the file alone cannot be mapped. With `refused`, the kernel has already
 * given up mapping it. */
bool image_size_check_file(struct load_replay *replay, const char *path, bool refused,
                           struct obstacle *obstacle);
/* Likewise for the whole link map, blaming its largest object. With `refused`, the loader has
 * already said that a mapping failed. */
bool image_size_check_link(struct load_replay *replay, struct link_map *link, bool refused,
                           struct obstacle *obstacle);
