/* Reads the constructor arrays from memory, where they have been relocated. */
#include "crash/initialisers.h"

#include <sys/param.h>

#include "base/text.h"

enum { ARRAY_LIMIT = 1 << 16, EXAMINED_LIMIT = 1024 };

static struct extent array_of(struct module *module)
{
    GElf_Shdr header;
    uint64_t start = 0, size = 0;
    if (dynamic_find(&module->dynamic, DT_INIT_ARRAY, &start)) {
        size = dynamic_value(&module->dynamic, DT_INIT_ARRAYSZ);
    } else if (binary_section(&module->binary, ".init_array", &header)) {
        start = header.sh_addr;
        size = header.sh_size;
    }
    return (struct extent){module->object->bias + start, module->object->bias + start + size};
}

static int index_of(const struct constructor *running)
{
    return running->kind == CONSTRUCTOR_INIT_ARRAY ? running->index : -1;
}

static bool knows_order(const struct process *process)
{
    vec_each (object, &process->objects)
        if (object->init_order)
            return true;
    return process->audited;
}

/* -1 if the array's turn is yet to come, and ARRAY_LIMIT if it is over or that is not known. */
static int running_index(const struct process *process, const struct module *module)
{
    const struct object *object = module->object;
    const struct constructor *culprit = &process->culprit.constructor;
    if (process->culprit.known && text_equal(culprit->object, object->path))
        return index_of(culprit);
    vec_each_reversed (constructor, &process->constructors)
        if (!constructor->finished && text_equal(constructor->object, object->path))
            return index_of(constructor);
    /* The program's own constructors come last, whether or not the others were seen. */
    if (module->is_program)
        return process->outcome.stage < STAGE_MAIN && process->culprit.known ? -1 : ARRAY_LIMIT;
    return knows_order(process) && !object->init_order ? -1 : ARRAY_LIMIT;
}

struct initialisers initialisers_of(struct target *target, struct module *module)
{
    struct initialisers found = {0};
    struct extent array = array_of(module_open(module));
    size_t word = target->memory->word_size;
    int running = running_index(target->process, module);
    int count = (int)MIN((array.end - array.start) / word, ARRAY_LIMIT);
    for (int i = 0; i < count; i++)
        vec_add(target->scratch, &found,
                {module, memory_word(target->memory, array.start + i * word),
                 i < running    ? TURN_DONE
                 : i == running ? TURN_RUNNING
                                : TURN_PENDING});
    return found;
}

bool effects_touch(const struct effects *effects, enum effect_kind kind, struct extent extent)
{
    vec_each (effect, effects)
        if (effect->kind == kind && effect->address < extent.end &&
            effect->address + effect->size > extent.start)
            return true;
    return false;
}

bool initialisers_have_built(struct flow *flow, struct module *module, struct extent variable)
{
    struct initialisers all = initialisers_of(flow->emulation.target, module);
    for (size_t i = 0; i < MIN(all.count, EXAMINED_LIMIT) && all.at[i].turn == TURN_DONE; i++) {
        struct effects effects = flow_effects_of(flow, all.at[i].address);
        if (effects_touch(&effects, EFFECT_DESTRUCTOR, variable))
            return true;
    }
    return false;
}
