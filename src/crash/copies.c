/* Looks for the part that a second copy of a library had in the fault. */
#include "crash/copies.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "crash/binding.h"

enum { COPIES_LIMIT = 8, STATE_SEARCH_LIMIT = 1 << 20, NO_STATE = 8 };

/* The copy that the fault came in, and the other. */
struct pair {
    struct target *target;
    const struct fault_path *fault_path;
    struct module *failing, *other;
    bool is_innermost; /* no other code of the user's was called from it */
};

/* The same code fails alike in either copy, unless it is setting the library up a second time. */
static bool matters(const struct target *target, const struct clash *clash)
{
    if (clash->tie == TIED_CALL && clash->alike && !target->process->culprit.known)
        return false;
    return clash->tie && (!clash->ambiguous || clash->tie == TIED_SKIPPED);
}

static const struct clash *clash_between(const struct pair *pair)
{
    const char *a = pair->failing->object->path, *b = pair->other->object->path;
    vec_each (clash, &pair->target->process->crash.clashes)
        if (matters(pair->target, clash) && ((clash->winner == a && clash->loser == b) ||
                                             (clash->winner == b && clash->loser == a)))
            return clash;
    return NULL;
}

static bool holds_anything(struct memory *memory, struct extent extent)
{
    for (uint64_t at = extent.start; at < MIN(extent.end, extent.start + STATE_SEARCH_LIMIT);
         at++) {
        char byte = 0;
        if (memory_read(memory, at, &byte, 1) && byte)
            return true;
    }
    return false;
}

static bool fails_in_later_constructor(const struct pair *pair)
{
    const struct culprit *culprit = &pair->target->process->culprit;
    const struct object *failing = pair->failing->object, *other = pair->other->object;
    return culprit->known && text_equal(culprit->constructor.object, failing->path) &&
           other->init_order && other->init_order < failing->init_order;
}

/* Its zeroed data shows it, if it has any. */
static bool has_run(const struct pair *pair)
{
    struct extent zeroed = pair->other->zeroed;
    if (zeroed.end - zeroed.start <= NO_STATE && !holds_anything(pair->target->memory, zeroed))
        return fails_in_later_constructor(pair) ||
               (pair->other->object->init_order && pair->other < pair->failing);
    return holds_anything(pair->target->memory, zeroed);
}

static bool is_set_in_other(const struct pair *pair, uint64_t zero)
{
    struct extent variable;
    uint64_t counterpart, bias = pair->other->object->bias;
    if (!extent_holds(pair->failing->writable, zero))
        return false;
    const char *name = module_variable(pair->failing, zero, &variable);
    if (name && symbols_find(&pair->other->binary, name, &counterpart))
        counterpart += bias + (zero - variable.start);
    else if (pair->failing->binary.file_size == pair->other->binary.file_size)
        counterpart = bias + (zero - pair->failing->object->bias);
    else
        return false;
    return holds_anything(pair->target->memory,
                          (struct extent){counterpart, counterpart + sizeof(int)});
}

static enum fault_tie tie_by_value(const struct pair *pair)
{
    vec_each (origin, &pair->fault_path->cause.origins) {
        if (origin->kind != ORIGIN_ARGUMENT && extent_holds(pair->other->whole, origin->address))
            return pair->fault_path->tie;
        if (origin->kind == ORIGIN_ZERO && is_set_in_other(pair, origin->address))
            return TIED_STATE;
    }
    return UNTIED;
}

/* A test on arguments, constants or the copy's own variables knows nothing of the other copy. */
static bool has_private_reason(const struct fault_path *fault_path)
{
    if (fault_path->cause.known && !value_has_origin(&fault_path->cause))
        return true;
    vec_each (origin, &fault_path->cause.origins)
        if (origin->kind == ORIGIN_ARGUMENT)
            return true;
    return false;
}

/* A copy that refuses to be the second has found a mark outside itself. One that can leave no mark
 * aborted for another reason. */
static bool can_leave_a_mark(const struct module *module)
{
    static const char *const means[] = {
        "setenv", "putenv", "shm_open", "shmget", "sem_open",  "dlsym", "dl_iterate_phdr",
        "flock",  "lockf",  "mkdir",    "bind",   "sigaction", "open",  "open64",
        "mmap",   "mmap64"};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        if (dynamic_imports(&module->dynamic, means[i]))
            return true;
    return false;
}

/* The allocator's own checks abort too, from within a call that asked for something else. */
static bool ends_by_choice(const struct target *target)
{
    static const char *const ways[] = {"abort", "assert", "raise", "kill", "exit"};
    const char *called = NULL;
    for (size_t i = 0; i < target->frames.count && target->frames.at[i]->in_runtime; i++)
        called = target->frames.at[i]->function;
    for (size_t i = 0; called && i < COUNT_OF(ways); i++)
        if (strstr(called, ways[i]))
            return target->process->fault.sender != SENDER_KERNEL;
    return target->process->crash.exception.type;
}

/* The other copy's constructors have already done this one's work, on this one's variables. */
static bool is_initialised_twice(const struct pair *pair)
{
    if (!fails_in_later_constructor(pair))
        return false;
    const struct slots *slots = module_slots(pair->other);
    struct binding binding;
    vec_each (slot, slots)
        if (binding_at(pair->target, slot->address, &binding) && binding.winner == pair->failing &&
            binding.loser == pair->other)
            return true;
    return false;
}

/* An object that embeds a library has code of its own too, which may abort for its own reasons. */
static bool fails_in_library_code(const struct pair *pair)
{
    GElf_Sym symbol;
    const struct export_index *exports = &pair->failing->exports;
    for (size_t frame = 0; frame < pair->target->frames.count; frame++) {
        if (target_frame_module(pair->target, frame) != pair->failing)
            continue;
        uint64_t start = target_function_start(pair->target, frame) - pair->failing->object->bias;
        for (size_t i = 0; i < exports->count; i++) {
            const char *name = export_index_at(exports, i, &symbol);
            if (name && symbol.st_value == start && module_exports(pair->other, name, &symbol))
                return true;
        }
    }
    return false;
}

static bool refuses(const struct pair *pair, const struct duplicate_pair *pairs)
{
    if (!pair->is_innermost || pair->failing->is_runtime || pair->other->is_runtime ||
        !ends_by_choice(pair->target))
        return false;
    return is_initialised_twice(pair) ||
           (!has_private_reason(pair->fault_path) && can_leave_a_mark(pair->failing) &&
            has_run(pair) && (pairs->embedder != pair->failing || fails_in_library_code(pair)));
}

static enum fault_tie tie_of(const struct pair *pair, const struct duplicate_pair *pairs)
{
    enum fault_tie tie = tie_by_value(pair);
    if (tie)
        return tie;
    return refuses(pair, pairs) ? TIED_REFUSAL : UNTIED;
}

static struct pair pair_of(struct target *target, const struct fault_path *fault_path,
                           const struct duplicate_pair *pairs)
{
    struct pair pair = {target, fault_path, pairs->second, pairs->first, true};
    for (size_t i = 0; i < target->frames.count; i++) {
        struct module *module = target_frame_module(target, i);
        if (module == pairs->first)
            return (struct pair){target, fault_path, pairs->first, pairs->second,
                                 pair.is_innermost};
        if (module == pairs->second)
            break;
        pair.is_innermost &= target->frames.at[i]->in_runtime;
    }
    return pair;
}

void copies_examine(struct target *target, const struct fault_path *fault_path,
                    const struct duplicate_pairs *pairs)
{
    struct crash *crash = &target->process->crash;
    vec_each (found, pairs) {
        struct pair pair = pair_of(target, fault_path, found);
        const struct clash *clash = clash_between(&pair);
        enum fault_tie tie = clash ? clash->tie : tie_of(&pair, found);
        if (tie || crash->copies.count < COPIES_LIMIT)
            vec_add(target->arena, &crash->copies,
                    {found->first->object->path, found->second->object->path, found->shared_exports,
                     found->exports, found->embedder ? found->embedder->object->path : NULL,
                     clash ? clash->symbol : NULL, tie});
    }
}
