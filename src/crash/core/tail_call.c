/* An optimised constructor often ends in a jump through the PLT, into any object. A live run has
 * the auditor's log for that. */
#include "crash/core/tail_call.h"

#include "base/text.h"
#include "crash/initialisers.h"
#include "target/constructor_name.h"
#include "target/module_list.h"

enum { FUNCTIONS_FOLLOWED = 8 };

struct reached {
    uint64_t at[FUNCTIONS_FOLLOWED];
    size_t count;
};

static void add_jumps(struct machine *machine, uint64_t start, struct reached *reached)
{
    struct target *target = machine->emulation->target;
    struct module *module = target_module(target, start);
    struct extent function = module ? module_function(module, start) : (struct extent){0};
    struct instruction it;
    for (uint64_t at = start; at < function.end && target_decode(target, at, &it); at += it.size) {
        if (it.action != ACTION_JUMP && it.action != ACTION_BRANCH)
            continue;
        struct value to = flow_destination(machine, &it).address;
        if (to.known && !extent_holds(function, to.number) && reached->count < FUNCTIONS_FOLLOWED)
            reached->at[reached->count++] = to.number;
    }
}

static bool leads_to(struct machine *machine, uint64_t constructor, struct extent function)
{
    struct reached reached = {{constructor}, 1};
    for (size_t i = 0; i < reached.count; i++) {
        if (extent_holds(function, reached.at[i]))
            return true;
        add_jumps(machine, reached.at[i], &reached);
    }
    return false;
}

/* The loader calls destructors too. libc calls the program's constructors, just as it does main. */
static const struct frame *called_by_start_up(const struct target *target, bool *by_loader)
{
    static const char *const ends[] = {"exit", "dlclose", NULL};
    const struct process *process = target->process;
    const struct frame *outermost = NULL;
    if (target_has_function(target, ends))
        return NULL;
    for (size_t i = 0; i + 1 < target->frames.count; i++) {
        const struct frame *frame = target->frames.at[i], *caller = target->frames.at[i + 1];
        if ((*by_loader = caller->in_loader && !frame->in_loader))
            return frame;
        if (!frame->in_runtime && caller->in_runtime)
            outermost = frame;
    }
    return process->outcome.stage_assumed && target->thread == process->pid ? outermost : NULL;
}

static struct constructor only_one_leading_to(struct target *target, struct extent function,
                                              bool by_loader)
{
    struct emulation emulation = {.target = target, .arena = target->scratch};
    struct machine machine;
    struct constructor found = {0};
    machine_start(&machine, &emulation, 0);
    vec_each (module, &target->modules) {
        if (module->is_program == by_loader)
            continue;
        struct initialisers all = initialisers_of(target, module);
        vec_each (it, &all) {
            if (!leads_to(&machine, it->address, function))
                continue;
            if (found.object)
                return (struct constructor){0};
            found = (struct constructor){.object = module->object->path,
                                         .offset = it->address - module->object->bias,
                                         .kind = CONSTRUCTOR_INIT_ARRAY,
                                         .index = (int)(it - all.at)};
        }
    }
    return found;
}

void core_tail_call_find(struct target *target, pid_t thread, const struct registers *registers)
{
    struct process *process = target->process;
    bool by_loader = false;
    module_list_open(target);
    target_select_thread(target, thread, registers);
    const struct frame *frame = called_by_start_up(target, &by_loader);
    if (!frame || (process->culprit.known &&
                   (!by_loader || text_equal(process->culprit.constructor.object, frame->object))))
        return;
    uint64_t address = frame->address - (frame != *target->frames.at);
    struct module *module = target_module(target, address);
    struct constructor found =
        module ? only_one_leading_to(target, module_function(module, address), by_loader)
               : (struct constructor){0};
    if (!found.object)
        return;
    constructor_name(target->arena, process, &found);
    process->culprit = (struct culprit){.known = true, .constructor = found};
    if (!by_loader) {
        process->outcome.stage = STAGE_INIT;
        process->outcome.stage_assumed = false;
    }
}
