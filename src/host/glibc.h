/* Releases of glibc, as "2.36": the one that the system has, and the one that a program needs. */
#pragma once

#include "model/evidence.h"

/* Sets `glibc` and `glibc_tags`, as far as they can be read. */
void glibc_describe_system(struct arena *arena, struct host *host);
/* The release that brought a version node; NULL if it is none of glibc's. */
const char *glibc_release_of(const char *version);
/* False for a program that is static, or brings a loader of its own. */
bool glibc_is_the_systems(const struct process *process);
/* Fills in what the program, and the libraries that travel with it, ask of the node's glibc. */
void glibc_find_need(struct arena *arena, const struct process *process, struct other_node *node);
