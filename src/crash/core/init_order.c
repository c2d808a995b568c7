/* glibc keeps the order in l_initfini of the program's link map, and of each object that dlopen was
 * given. That member's place differs between releases, but it shows by its form: an array that
 * starts with the map itself and ends with a null, right after which l_searchlist points. */
#include "crash/core/init_order.h"

#include "base/text.h"

/* In words. */
enum { BIAS = 0, NEXT = 3, MAP_SIZE = 192, MAP_LIMIT = 4096 };

struct order {
    struct target *target;
    int count;
};

static uint64_t word_at(struct memory *memory, uint64_t start, size_t index)
{
    return memory_word(memory, start + index * memory->word_size);
}

static bool has_member(struct memory *memory, uint64_t map, uint64_t value)
{
    for (size_t i = 0; i < MAP_SIZE; i++)
        if (word_at(memory, map, i) == value)
            return true;
    return false;
}

/* Returns its length, or 0. */
static size_t find_array(struct memory *memory, uint64_t map, uint64_t *array)
{
    for (size_t i = NEXT + 1; i < MAP_SIZE; i++) {
        size_t count = 0;
        *array = word_at(memory, map, i);
        if (memory_kind_at(memory, *array) != MEMORY_DATA || word_at(memory, *array, 0) != map)
            continue;
        while (count < MAP_LIMIT && word_at(memory, *array, count))
            count++;
        if (word_at(memory, *array, count + 1) == map &&
            has_member(memory, map, *array + (count + 1) * memory->word_size))
            return count;
    }
    return 0;
}

static struct object *object_of(struct target *target, uint64_t map)
{
    uint64_t bias = word_at(target->memory, map, BIAS);
    vec_each (object, &target->process->objects)
        if (object->bias == bias)
            return object;
    return NULL;
}

/* The loader goes from the end, and had not passed the object whose constructor was running. */
static void follow_array(struct order *order, uint64_t map, bool is_program)
{
    struct target *target = order->target;
    const struct culprit *culprit = &target->process->culprit;
    uint64_t array;
    for (size_t i = find_array(target->memory, map, &array); i--;) {
        struct object *object = object_of(target, word_at(target->memory, array, i));
        if (!object || object->init_order)
            continue;
        object->init_order = ++order->count;
        object->opened_later = !is_program;
        if (culprit->known && text_equal(culprit->constructor.object, object->path))
            return;
    }
}

void core_init_order_read(struct target *target)
{
    const struct process *process = target->process;
    struct order order = {target, 0};
    if (process->culprit.known
            ? process->culprit.constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER
            : process->outcome.stage < STAGE_MAIN || process->outcome.stage_assumed)
        return;
    uint64_t map = memory_first_link_map(target->memory, process->path);
    for (size_t i = 0; map && i <= process->objects.count + 2 && i < MAP_LIMIT;
         i++, map = word_at(target->memory, map, NEXT)) {
        const struct object *object = object_of(target, map);
        if (object && !object->init_order)
            follow_array(&order, map, i == 0);
    }
}
