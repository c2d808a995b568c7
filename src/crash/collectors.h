/* The collectors that look for the cause of a crash. Each fills in its part of `struct crash`. */
#pragma once

#include "crash/fault_path.h"

void exception_examine(struct flow *flow);
void overrun_examine(struct target *target);
void early_use_examine(struct flow *flow, const struct fault_path *fault_path);

/* A slot that leads to one definition, while its object has or links to another. */
struct binding {
    const struct slot *slot;
    struct module *user, *winner, *loser;
    GElf_Sym won, lost;
    bool ambiguous;
};

/* False if the address is not such a slot, or if the replacement is one that is done by design. */
bool binding_at(struct target *target, uint64_t address, struct binding *binding);
/* Whether it makes no difference which definition is used. */
bool binding_is_alike(struct target *target, const struct binding *binding);
/* The contested slot through which a constructor got what it stored in a global, or 0. */
uint64_t rerun_slot_stored(const struct flow *flow, uint64_t global);
/* The one through which the destructors of two objects free one block, or 0. */
uint64_t rerun_slot_freed_twice(const struct flow *flow);
void clashes_examine(struct flow *flow, const struct fault_path *fault_path);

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
void copies_examine(struct target *target, const struct fault_path *fault_path,
                    const struct duplicate_pairs *pairs);
