/* Both kinds of library export the same names, so either loads. The call in progress is the best
 * witness. But a bad argument is often only reported, and a bad result fails later, so the other
 * calls of the objects on the stack are looked at too. */
#include "crash/blas.h"

#include <sys/param.h>

#include "base/text.h"
#include "crash/blas_arguments.h"
#include "crash/blas_calls.h"
#include "model/known_object.h"

enum { FRAME_LIMIT = 32, SITE_LIMIT = 12, SCAN_BUDGET = 300000, REACH_BUDGET = 4000 };

struct inquiry {
    struct flow *flow;
    struct target *target;
    struct module *caller;
    struct blas_use use;
    struct passed_integers passed;
    int sites;
    long budget;
};

/* Takes the first routine that shows its library's width. False if this one is of another library.
 */
static bool learn_routine(struct inquiry *it, const char *name, uint64_t address)
{
    struct module *library = target_module(it->target, address);
    if (!name || !blas_signature(name) || !library || library == it->caller)
        return false;
    if (it->use.library)
        return it->use.library == library->object->path;
    int bits = blas_width_read(it->flow, address, blas_signature(name));
    if (bits)
        it->use = (struct blas_use){library->object->path, it->caller->object->path,
                                    arena_strdup(it->target->arena, name), .library_bits = bits};
    return bits;
}

static void weigh_call(struct inquiry *it, const struct stop *stop, const struct fault_path *live)
{
    const char *name = flow_imported_name(it->target, &stop->callee);
    if (!learn_routine(it, name, stop->callee.address.number))
        return;
    blas_weigh_arguments(&it->passed, *stop, blas_signature(name), live);
    it->sites++;
}

static void scan_function(struct inquiry *it, struct extent function)
{
    struct stop stop = {0};
    for (uint64_t at = function.start;
         at < function.end && it->sites < SITE_LIMIT && it->budget-- > 0;
         at += stop.instruction.size) {
        if (!target_decode(it->target, at, &stop.instruction))
            return;
        if (stop.instruction.action != ACTION_CALL)
            continue;
        machine_start(&stop.machine, &it->flow->emulation, function.start);
        stop.callee = flow_destination(&stop.machine, &stop.instruction);
        const char *name = flow_imported_name(it->target, &stop.callee);
        if (!name || !blas_signature(name))
            continue;
        it->budget -= it->flow->budget = REACH_BUDGET;
        if (flow_reach(it->flow, &stop.machine, (struct goal){GOAL_INSTRUCTION, at}))
            weigh_call(it, &stop, NULL);
    }
}

/* One chance alignment can make an integer look wide, but none makes it look narrow. */
static int width_passed(const struct passed_integers *passed)
{
    return passed->narrow ? 32 : passed->wide >= 2 ? 64 : 0;
}

static void scan_caller(struct inquiry *it, size_t frame)
{
    struct extents functions = *module_functions(it->caller);
    uint64_t bias = it->caller->object->bias;
    const struct extent *own =
        function_at(&functions, it->target->frames.at[frame]->address - 1 - bias);
    if (own)
        scan_function(it, (struct extent){bias + own->start, bias + own->end});
    if (it->sites && !it->use.proximity)
        it->use.proximity = BLAS_IN_CALLER;
    /* The budget would cover only a few hundredths of so large an object. */
    if (functions.count > SCAN_BUDGET / 2)
        return;
    vec_each (function, &functions)
        if (function != own && !it->passed.narrow)
            scan_function(it, (struct extent){bias + function->start, bias + function->end});
}

static bool imports_blas(struct module *module)
{
    const struct slots *slots = module_slots(module);
    vec_each (slot, slots)
        if (blas_signature(slot->symbol))
            return true;
    return false;
}

static bool is_called_from(struct target *target, size_t frame, const char *library)
{
    const struct module *callee = frame ? target_frame_module(target, frame - 1) : NULL;
    return callee &&
           (callee->object->path == library || known_object_is(callee->object->path, KNOWN_BLAS));
}

static bool examine_frame(struct flow *flow, const struct fault_path *fault_path, size_t frame)
{
    struct target *target = flow->emulation.target;
    struct inquiry it = {flow, target, target_frame_module(target, frame), .budget = SCAN_BUDGET};
    const struct stop *stop = fault_path_stop(fault_path, frame);
    if (stop && frame)
        weigh_call(&it, stop, fault_path);
    if (it.sites)
        it.use.proximity = BLAS_IN_CALL;
    if (!it.passed.narrow)
        scan_caller(&it, frame);
    it.use.caller_bits = width_passed(&it.passed);
    if (!it.use.caller_bits || it.use.caller_bits == it.use.library_bits)
        return false;
    if (is_called_from(target, frame, it.use.library))
        it.use.proximity = BLAS_IN_CALL;
    target->process->crash.blas = it.use;
    return true;
}

static bool is_first_of_its_object(struct target *target, size_t frame)
{
    for (size_t inner = 0; inner < frame; inner++)
        if (target_frame_module(target, inner) == target_frame_module(target, frame))
            return false;
    return true;
}

static bool examine_stack(struct flow *flow, const struct fault_path *fault_path)
{
    struct target *target = flow->emulation.target;
    for (size_t frame = 0; frame < MIN(target->frames.count, FRAME_LIMIT); frame++) {
        struct module *module = target_frame_module(target, frame);
        if (module && !module->is_runtime && is_first_of_its_object(target, frame) &&
            !known_object_is(module->object->path, KNOWN_BLAS) && imports_blas(module) &&
            examine_frame(flow, fault_path, frame))
            return true;
    }
    return false;
}

/* The usual sonames promise 32-bit integers, to callers in any language. */
static void examine_by_name(struct flow *flow, struct module *library)
{

    static const char *const routines[] = {"ddot_", "dgetrf_"};
    struct target *target = flow->emulation.target;
    GElf_Sym symbol;
    if (!known_object_is(library->object->path, KNOWN_LP64_NAME))
        return;
    for (size_t i = 0; i < COUNT_OF(routines) && !target->process->crash.blas.library; i++) {
        if (!module_exports(library, routines[i], &symbol) ||
            blas_width_read(flow, library->object->bias + symbol.st_value,
                            blas_signature(routines[i])) != 64)
            continue;
        target->process->crash.blas = (struct blas_use){
            library->object->path, .library_bits = 64, .caller_bits = 32,
            .proximity = target_is_on_stack(target, library) ? BLAS_IN_CALL : BLAS_ELSEWHERE};
    }
}

bool blas_may_matter(const struct process *process)
{
    return process_has_known(process, KNOWN_BLAS) && process->outcome.stage == STAGE_MAIN;
}

void blas_examine(struct flow *flow, const struct fault_path *fault_path)
{
    struct target *target = flow->emulation.target;
    if (target->memory->word_size != 8 || examine_stack(flow, fault_path))
        return;
    vec_each (module, &target->modules)
        examine_by_name(flow, module);
}
