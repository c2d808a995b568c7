/* Libraries that are loaded twice. */
#pragma once

#include "target/target.h"

struct duplicate_pair {
    struct module *first, *second; /* in load order */
    int shared_exports, exports;
    struct module *embedder;
};
struct duplicate_pairs VEC(struct duplicate_pair);

/* The copies of each library that has a frame on the stack. */
struct duplicate_pairs duplicates_find(struct target *target);
/* Adds the copies that clashes_examine found bound to each other. */
void duplicates_add_clashing(struct target *target, struct duplicate_pairs *found);
