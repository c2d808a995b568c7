/* The two refusals of dlopen that a glibc tunable lifts. */
#pragma once

#include "load/load_replay.h"

/* Adds who used up the static TLS, and the change that makes enough of it. */
void tunables_explain_tls(struct load_replay *replay, struct link_map *link,
                          struct obstacle *obstacle);
/* Adds why the object wants an executable stack, and the change that grants one. */
void tunables_explain_stack(struct load_replay *replay, struct link_map *link,
                            struct obstacle *obstacle);
