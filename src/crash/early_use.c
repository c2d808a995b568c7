/* Looks for the constructor, yet to run, that would have set a zero read on the way to
 * the fault. */
#include "crash/early_use.h"

#include <inttypes.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"
#include "crash/initialisers.h"
#include "elf/debug.h"

/* In instructions. A zero that is not tied to the fault can only make a warning, and gets few. */
enum { TIED_BUDGET = 2000000, UNTIED_BUDGET = 20000, UNTIED_LIMIT = 4, REST_BUDGET = 100000 };
enum { UNNAMED_REACH = 32, UNNAMED_OBJECT_LIMIT = 4096 };

struct suspect {
    struct flow *flow;
    struct module *home;
    uint64_t address;
    const char *symbol; /* NULL in a stripped file */
    struct extent variable;
    long *budget;
};

enum claim { CLAIM_NONE, CLAIM_SETS, CLAIM_OWNS };

/* Without symbols, a word is taken for a member of the object before it if one constructor clears
 * the word, sets its neighbours, and registers that object's destructor. */
static bool builds_around(const struct effects *effects, uint64_t address)
{
    return effects_touch(effects, EFFECT_CLEAR, (struct extent){address, address + 1}) &&
           effects_touch(effects, EFFECT_STORE,
                         (struct extent){address - UNNAMED_REACH, address + UNNAMED_REACH}) &&
           effects_touch(effects, EFFECT_DESTRUCTOR,
                         (struct extent){address - UNNAMED_OBJECT_LIMIT, address + 1});
}

/* A constructor that only stores zeros would not have helped. */
static enum claim claim_of(const struct effects *effects, const struct suspect *suspect)
{
    struct extent word = {suspect->address, suspect->address + 1};
    bool passes = effects_touch(effects, EFFECT_PASS, suspect->variable);
    if (effects_touch(effects, EFFECT_DESTRUCTOR, suspect->variable) &&
        (passes || effects_touch(effects, EFFECT_STORE, suspect->variable)))
        return CLAIM_OWNS;
    if (!suspect->symbol && builds_around(effects, suspect->address))
        return CLAIM_SETS;
    return (passes && suspect->symbol) || effects_touch(effects, EFFECT_STORE, word) ? CLAIM_SETS
                                                                                     : CLAIM_NONE;
}

struct builder {
    enum claim claim;
    struct initialiser initialiser;
};

static void search_object(const struct suspect *suspect, struct module *module,
                          struct builder *best)
{
    struct flow *flow = suspect->flow;
    struct initialisers all = initialisers_of(flow->emulation.target, module);
    vec_each (initialiser, &all) {
        if (initialiser->turn != TURN_PENDING || best->claim == CLAIM_OWNS || *suspect->budget <= 0)
            continue;
        SCRATCH_ARENA(scratch);
        struct flow trial = {.emulation = {flow->emulation.target, &scratch}, .known = flow->known};
        struct effects effects = flow_effects_of(&trial, initialiser->address);
        enum claim claim = claim_of(&effects, suspect);
        *suspect->budget -= FUNCTION_BUDGET - trial.budget;
        if (claim > best->claim)
            *best = (struct builder){claim, *initialiser};
    }
}

/* A variable may live in the program, by a copy relocation, and be set up by a library. */
static struct builder find_builder(const struct suspect *suspect)
{
    struct target *target = suspect->flow->emulation.target;
    struct builder best = {0};
    GElf_Sym symbol;
    search_object(suspect, suspect->home, &best);
    if (!suspect->symbol || !module_exports(suspect->home, suspect->symbol, &symbol))
        return best;
    vec_each (other, &target->modules)
        if (other != suspect->home && best.claim != CLAIM_OWNS &&
            (module_exports(other, suspect->symbol, &symbol) ||
             dynamic_imports(&other->dynamic, suspect->symbol)))
            search_object(suspect, other, &best);
    return best;
}

static bool initialises_a_source_file(const struct frame *frame)
{
    return text_starts(frame->function, "_GLOBAL__sub_I") ||
           text_starts(frame->function, "__static_initialization_and_destruction");
}

/* "ns::Mesh<int>::Mesh(int)" */
static bool is_cxx_constructor(const char *function)
{
    for (const char *at = function; at && (at = strstr(at, "::")); at += 2) {
        size_t length = strcspn(at + 2, "(:<");
        const char *first = memmem(function, at - function, at + 2, length);
        if (at[2 + length] == '(' && first && strchr(":<", first[length]))
            return true;
    }
    return false;
}

static bool is_under_construction(const struct fault_path *fault_path,
                                  const struct suspect *suspect)
{
    const struct target *target = suspect->flow->emulation.target;
    vec_each (stop, &fault_path->stops) {
        struct machine machine = stop->machine;
        if (stop->frame && is_cxx_constructor(target->frames.at[stop->frame - 1]->function) &&
            machine_argument(&machine, 0).number == suspect->variable.start)
            return true;
    }
    return false;
}

/* The globals of one source file share a constructor, which takes them in the order written. */
static bool is_built_further_on(const struct fault_path *fault_path, const struct suspect *suspect)
{
    struct flow *flow = suspect->flow;
    vec_each (stop, &fault_path->stops) {
        if (!initialises_a_source_file(flow->emulation.target->frames.at[stop->frame]))
            continue;
        struct machine rest = stop->machine;
        rest.pc += stop->instruction.size;
        flow->budget = REST_BUDGET;
        struct effects effects = flow_effects(flow, &rest);
        if (claim_of(&effects, suspect))
            return true;
    }
    return false;
}

static const char *place_words(struct target *target, const struct module *home, uint64_t address)
{
    return arena_printf(target->arena, "%s+0x%" PRIx64, path_base(home->object->path),
                        address - home->object->bias);
}

static const char *function_words(struct target *target, const struct initialiser *initialiser)
{
    struct debug_file file;
    const struct object *object = initialiser->module->object;
    debug_open(&file, initialiser->module->readable_path);
    uint64_t offset = initialiser->address - object->bias;
    const char *name = demangle(target->arena, debug_symbol(&file, offset));
    name = name ? name : place_words(target, initialiser->module, initialiser->address);
    /* GCC may name it after any symbol of its source file. */
    struct frames source = debug_source(target->scratch, &file, offset);
    const struct frame *outermost = vec_last(&source);
    if (outermost && outermost->file && !text_ends(name, path_base(outermost->file)))
        name = arena_printf(target->arena, "%s (%s)", name, path_base(outermost->file));
    debug_close(&file);
    return name;
}

static void record(const struct suspect *suspect, const struct builder *builder, enum fault_tie tie)
{
    struct target *target = suspect->flow->emulation.target;
    const struct constructor *running = &target->process->culprit.constructor;
    target->process->crash.early_use = (struct early_use){
        .variable = suspect->symbol ? demangle(target->arena, suspect->symbol)
                                    : place_words(target, suspect->home, suspect->address),
        .constructor = builder ? function_words(target, &builder->initialiser)
                               : constructor_words(target->arena, running),
        .object = builder ? builder->initialiser.module->object->path : running->object,
        .same_constructor = !builder,
        .tie = tie};
}

static bool name_suspect(struct suspect *suspect)
{
    struct target *target = suspect->flow->emulation.target;
    suspect->home = target_module(target, suspect->address);
    suspect->variable = (struct extent){suspect->address - UNNAMED_REACH, suspect->address + 1};
    if (!suspect->home || suspect->home->is_libc)
        return false;
    const char *symbol = module_variable(suspect->home, suspect->address, &suspect->variable);
    suspect->symbol = symbol ? arena_strndup(target->scratch, symbol, strcspn(symbol, "@")) : NULL;
    /* A guard is zero until the first use, whoever makes that. */
    return !text_starts(symbol, "_ZGV");
}

static bool examine_zero(struct suspect suspect, const struct fault_path *fault_path,
                         enum fault_tie tie)
{
    struct flow *flow = suspect.flow;
    if (!name_suspect(&suspect) || is_under_construction(fault_path, &suspect) ||
        (suspect.symbol &&
         effects_touch(&fault_path->effects, EFFECT_DESTRUCTOR, suspect.variable)))
        return false;
    struct builder builder = find_builder(&suspect);
    bool further_on = tie && builder.claim != CLAIM_OWNS &&
                      flow->emulation.target->process->culprit.known &&
                      is_built_further_on(fault_path, &suspect);
    if (!further_on && !builder.claim)
        return false;
    /* What only adds to an object that has been constructed is not its constructor. */
    if (builder.claim != CLAIM_OWNS && suspect.symbol &&
        initialisers_have_built(flow, suspect.home, suspect.variable))
        return false;
    record(&suspect, further_on ? NULL : &builder, tie);
    return true;
}

void early_use_examine(struct flow *flow, const struct fault_path *fault_path)
{
    const struct process *process = flow->emulation.target->process;
    long budget = TIED_BUDGET;
    if (!process->culprit.known && process->outcome.stage != STAGE_INIT)
        return;
    vec_each (origin, &fault_path->cause.origins)
        if ((origin->kind == ORIGIN_ZERO ||
             (origin->kind == ORIGIN_NEAR_ZERO && fault_path->tie == TIED_POINTER)) &&
            examine_zero((struct suspect){flow, .address = origin->address, .budget = &budget},
                         fault_path, fault_path->tie))
            return;
    int left = UNTIED_LIMIT;
    budget = UNTIED_BUDGET;
    vec_each_reversed (effect, &fault_path->effects)
        if (effect->kind == EFFECT_READ_ZERO && left-- > 0 &&
            examine_zero((struct suspect){flow, .address = effect->address, .budget = &budget},
                         fault_path, UNTIED))
            return;
}
