/* Whether images fit the process's memory limits, and thread-local data its static block. */
#pragma once

#include "load/inquest.h"

/* Fills the obstacle if the file alone cannot be mapped. With `refused`, the kernel has already
 * given up mapping it. */
bool room_check_file(struct inquest *inquest, const char *path, bool refused,
                     struct obstacle *obstacle);
/* Likewise for the whole link map, blaming its largest object. With `refused`, the loader has
 * already said that a mapping failed, so that any limit at all explains it. */
bool room_check_link(struct inquest *inquest, struct link *link, bool refused,
                     struct obstacle *obstacle);

/* The node from `first` on whose initial-exec data cannot fit, if there is one. */
struct node *room_tls_overflow(struct inquest *inquest, struct link *link, size_t first);
/* Adds who used the space, and the change that makes room. */
void room_explain_tls(struct inquest *inquest, const struct replay *replay,
                      struct obstacle *obstacle);
/* The node from `first` on that this loader refuses for wanting an executable stack. */
struct node *room_stack_refusal(struct inquest *inquest, struct link *link, size_t first);
void room_explain_stack(struct inquest *inquest, const struct replay *replay,
                        struct obstacle *obstacle);
