/* An object's constructors: which of them have run, and what each does to a global. */
#pragma once

#include "crash/emulate/flow.h"

enum turn { TURN_DONE, TURN_RUNNING, TURN_PENDING };

struct initialiser {
    struct module *module;
    uint64_t address;
    enum turn turn;
};
struct initialisers VEC(struct initialiser);

struct initialisers initialisers_of(struct target *target, struct module *module);
/* Whether one of the effects is of this kind, and touches these addresses. */
bool effects_touch(const struct effects *effects, enum effect_kind kind, struct extent extent);
/* Whether one of the object's constructors that have run registers the variable's destructor. */
bool initialisers_have_built(struct flow *flow, struct module *module, struct extent variable);
