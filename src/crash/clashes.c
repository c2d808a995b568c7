/* Ties bindings that had two definitions to the fault, and lists a few that it could not tie. */
#include <sys/param.h>

#include "base/demangle.h"
#include "base/text.h"
#include "crash/initialisers.h"
#include "crash/suspects.h"

enum { TIED_LIMIT = 8, LISTED_LIMIT = 12, FRAME_LIMIT = 48, TRIAL_LIMIT = 64 };

static bool is_data(const struct binding *binding)
{
    return GELF_ST_TYPE(binding->lost.st_info) == STT_OBJECT;
}

/* C++ puts these in every object that uses them, so there are thousands, and few matter. */
static bool is_inline(const struct binding *binding)
{
    return GELF_ST_BIND(binding->lost.st_info) != STB_GLOBAL;
}

static void record(struct scene *scene, const struct binding *binding, enum fault_tie tie)
{
    struct crash *crash = &scene->process->crash;
    if (crash->clashes.count >= (tie ? TIED_LIMIT : LISTED_LIMIT))
        return;
    const char *symbol = demangle(scene->arena, binding->slot->symbol);
    vec_each (known, &crash->clashes)
        if (text_equal(known->symbol, symbol) && known->user == binding->user->object->path)
            return;
    vec_add(scene->arena, &crash->clashes,
            {symbol, binding->user->object->path, binding->winner->object->path,
             binding->loser->object->path, is_data(binding), binding->ambiguous,
             binding_is_alike(scene, binding), tie});
}

static void record_slot(struct scene *scene, uint64_t address, enum fault_tie tie)
{
    struct binding binding;
    if (binding_at(scene, address, &binding))
        record(scene, &binding, tie);
}

static void record_slots_leading_to(struct scene *scene, struct resident *user, uint64_t function)
{
    if (!user || user->is_runtime || extent_holds(user->whole, function))
        return;
    const struct slots *slots = resident_slots(scene, user);
    vec_each (slot, slots)
        if (space_word(scene->space, slot->address) == function)
            record_slot(scene, slot->address, TIED_CALL);
}

/* What the call before a return address names, if it is of the usual kind. */
static struct destination destination_before(struct flow *flow, uint64_t return_address)
{
    struct instruction call;
    struct machine machine;
    machine_start(&machine, &flow->world, 0);
    for (size_t size = 5; size <= 6; size++)
        if (scene_decode(flow->world.scene, return_address - size, &call) && call.size == size &&
            call.action == ACTION_CALL)
            return flow_destination(&machine, &call);
    return (struct destination){0};
}

/* The function that was called may have jumped on, and left no frame. */
static void tie_call(struct flow *flow, const struct trail *trail, size_t frame)
{
    struct scene *scene = flow->world.scene;
    const struct stop *stop = trail_stop(trail, frame);
    struct resident *caller = scene_frame_resident(scene, frame);
    struct destination callee =
        stop ? stop->callee : destination_before(flow, scene->frames.at[frame]->address);
    struct resident *called = scene_resident(scene, callee.address.number);
    record_slot(scene, callee.slot, TIED_CALL);
    if (called && called == scene_frame_resident(scene, frame - 1) && callee.slot)
        return;
    uint64_t entered = scene_function_start(scene, frame - 1);
    entered = entered ? entered : scene->frames.at[frame - 1]->address;
    record_slots_leading_to(scene, caller, entered);
    record_slots_leading_to(scene, called, entered);
}

/* A library's call of its own `init` went elsewhere, so its state was never set. */
static void tie_skipped(struct flow *flow, uint64_t zero)
{
    struct scene *scene = flow->world.scene;
    struct resident *home = scene_resident(scene, zero);
    struct binding binding;
    int left = TRIAL_LIMIT;
    vec_each (user, &scene->residents) {
        if (!home || (user != home && !resident_needs(scene, user, home)))
            continue;
        const struct slots *slots = resident_slots(scene, user);
        vec_each (slot, slots) {
            if (!binding_at(scene, slot->address, &binding) || binding.loser != home ||
                is_data(&binding) || is_inline(&binding) || left-- <= 0)
                continue;
            struct effects effects =
                flow_effects_of(flow, home->object->bias + binding.lost.st_value);
            if (effects_touch(&effects, EFFECT_STORE, (struct extent){zero, zero + 1}))
                record(scene, &binding, TIED_SKIPPED);
        }
    }
}

static bool is_destroyed_twice(struct flow *flow, const struct binding *binding)
{
    uint64_t start = space_word(flow->world.scene->space, binding->slot->address);
    struct extent variable = {start, start + 1};
    return is_data(binding) && !is_inline(binding) &&
           initialisers_have_built(flow, binding->loser, variable) &&
           initialisers_have_built(flow, binding->winner, variable);
}

static bool fails_in_exit(const struct scene *scene)
{
    static const char *const exit_code[] = {"__cxa_finalize", "exit", "__GI_exit", NULL};
    return scene->process->fault.signal && scene_has_function(scene, exit_code);
}

static void list_bindings(struct flow *flow, struct resident *user)
{
    struct scene *scene = flow->world.scene;
    int trials = fails_in_exit(scene) ? TRIAL_LIMIT : 0;
    struct binding binding;
    const struct slots *slots = resident_slots(scene, user);
    vec_each (slot, slots) {
        if (!binding_at(scene, slot->address, &binding) || is_inline(&binding))
            continue;
        bool twice = is_data(&binding) && trials-- > 0 && is_destroyed_twice(flow, &binding);
        record(scene, &binding, twice ? TIED_DESTROYED : UNTIED);
    }
}

void clashes_examine(struct flow *flow, const struct trail *trail)
{
    struct scene *scene = flow->world.scene;
    if (fails_in_exit(scene) && scene->frames.at[0]->in_runtime)
        record_slot(scene, bygones_slot_freed_twice(flow), TIED_DESTROYED);
    for (size_t frame = 1; frame < MIN(scene->frames.count, FRAME_LIMIT); frame++)
        tie_call(flow, trail, frame);
    vec_each (stop, &trail->stops)
        vec_each (origin, &stop->machine.jumps.origins)
            record_slot(scene, origin->address, TIED_CALL);
    vec_each (origin, &trail->cause.origins) {
        if (origin->kind == ORIGIN_WATCHED)
            record_slot(scene, origin->address, trail->tie);
        else if (origin->kind == ORIGIN_ZERO)
            tie_skipped(flow, origin->address);
        if (origin->kind == ORIGIN_ZERO || origin->kind == ORIGIN_NEAR_ZERO)
            record_slot(scene, bygones_slot_stored(flow, origin->address), trail->tie);
    }
    vec_each (resident, &scene->residents)
        if (!resident->is_runtime && scene_is_on_stack(scene, resident))
            list_bindings(flow, resident);
}
