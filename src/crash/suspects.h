/* The collectors that look for the cause of a crash. Each fills in its part of `struct crash`. */
#pragma once

#include "crash/trail.h"

void exception_examine(struct flow *flow);
void overrun_examine(struct scene *scene);
void early_use_examine(struct flow *flow, const struct trail *trail);

/* A slot that leads to one definition, while its object has or links to another. */
struct binding {
    const struct slot *slot;
    struct resident *user, *winner, *loser;
    GElf_Sym won, lost;
    bool ambiguous;
};

/* False if the address is not such a slot, or if the replacement is one that is done by design. */
bool binding_at(struct scene *scene, uint64_t address, struct binding *binding);
/* Whether it makes no difference which definition is used. */
bool binding_is_alike(struct scene *scene, const struct binding *binding);
/* The contested slot through which a constructor got what it stored in a global, or 0. */
uint64_t bygones_slot_stored(const struct flow *flow, uint64_t global);
/* The one through which the destructors of two objects free one block, or 0. */
uint64_t bygones_slot_freed_twice(const struct flow *flow);
void clashes_examine(struct flow *flow, const struct trail *trail);

struct twins {
    struct resident *first, *second; /* in load order */
    int shared_exports, exports;
    struct resident *embedder;
};
struct twins_list VEC(struct twins);

/* The copies of each library that has a frame on the stack. */
struct twins_list twins_find(struct scene *scene);
/* Adds the copies that clashes_examine found bound to each other. */
void twins_add_clashing(struct scene *scene, struct twins_list *found);
void copies_examine(struct scene *scene, const struct trail *trail, const struct twins_list *twins);
