/* Constructors and destructors that have returned are on no stack, so the model runs them again. */
#include "crash/emulate/rerun.h"

#include <sys/param.h>

#include "crash/binding.h"
#include "crash/initialisers.h"

enum { FUNCTION_LIMIT = 64, FREED_LIMIT = 256 };

struct rerun {
    struct target *target;
    uint64_t slot; /* the first contested one that the code went through, or 0 */
};

static bool is_contested(void *context, uint64_t address)
{
    struct rerun *rerun = context;
    struct binding binding;
    if (!binding_at(rerun->target, address, &binding))
        return false;
    rerun->slot = rerun->slot ? rerun->slot : address;
    return true;
}

static struct effects run_again(const struct flow *flow, struct arena *arena, uint64_t function,
                                struct rerun *rerun)
{
    struct flow trial = {.emulation = {rerun->target, arena, is_contested, rerun},
                         .known = flow->known};
    return flow_effects_of(&trial, function);
}

uint64_t rerun_slot_stored(const struct flow *flow, uint64_t global)
{
    struct rerun rerun = {flow->emulation.target, 0};
    struct module *home = target_module(rerun.target, global);
    if (!home || home->is_runtime)
        return 0;
    struct initialisers all = initialisers_of(rerun.target, home);
    for (size_t i = 0; i < MIN(all.count, FUNCTION_LIMIT) && all.at[i].turn == TURN_DONE; i++) {
        SCRATCH_ARENA(scratch);
        struct effects effects = run_again(flow, &scratch, all.at[i].address, &rerun);
        vec_each (effect, &effects)
            if (effect->kind == EFFECT_STORE_WATCHED && effect->address == global)
                return effect->source;
    }
    return 0;
}

struct freed {
    uint64_t block, slot;
    const struct module *by;
};
struct freed_list VEC(struct freed);

static void list_freed(const struct flow *flow, struct module *module, struct freed_list *freed)
{
    struct target *target = flow->emulation.target;
    const struct dynamic *dynamic = &module_open(module)->dynamic;
    uint64_t array = module->object->bias + dynamic_value(dynamic, DT_FINI_ARRAY);
    size_t word = target->memory->word_size, count = dynamic_value(dynamic, DT_FINI_ARRAYSZ) / word;
    for (size_t i = 0; i < MIN(count, FUNCTION_LIMIT); i++) {
        SCRATCH_ARENA(scratch);
        struct rerun rerun = {target, 0};
        struct effects effects =
            run_again(flow, &scratch, memory_word(target->memory, array + i * word), &rerun);
        vec_each (effect, &effects)
            if (effect->kind == EFFECT_FREE && freed->count < FREED_LIMIT)
                vec_add(target->scratch, freed,
                        {effect->address, effect->source ? effect->source : rerun.slot, module});
    }
}

uint64_t rerun_slot_freed_twice(const struct flow *flow)
{
    struct freed_list freed = {0};
    vec_each (module, &flow->emulation.target->modules)
        if (!module->is_runtime)
            list_freed(flow, module, &freed);
    vec_each (one, &freed)
        vec_each (other, &freed)
            if (one->slot && one->block == other->block && one->by != other->by)
                return one->slot;
    return 0;
}
