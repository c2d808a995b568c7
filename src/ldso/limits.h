/* Whether images fit the process's memory limits, and thread-local data its static block. */
#pragma once

#include "load/load_replay.h"

/* Fills the obstacle if the file alone cannot be mapped. With `refused`, the kernel has already
 * given up mapping it. */
bool limits_check_file(struct load_replay *replay, const char *path, bool refused,
                       struct obstacle *obstacle);
/* Likewise for the whole link map, blaming its largest object. With `refused`, the loader has
 * already said that a mapping failed, so that any limit at all explains it. */
bool limits_check_link(struct load_replay *replay, struct link_map *link, bool refused,
                       struct obstacle *obstacle);

/* The dso from `first` on whose initial-exec data cannot fit, if there is one. */
struct dso *limits_tls_overflow(struct load_replay *replay, struct link_map *link, size_t first);
/* Adds who used the space, and the change that makes room. */
void limits_explain_tls(struct load_replay *replay, const struct replayed_load *result,
                        struct obstacle *obstacle);
/* The dso from `first` on that this loader refuses for wanting an executable stack. */
struct dso *limits_stack_refusal(struct load_replay *replay, struct link_map *link, size_t first);
void limits_explain_stack(struct load_replay *replay, const struct replayed_load *result,
                          struct obstacle *obstacle);
