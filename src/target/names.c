/* Names constructors from their files, with one pass over each file's symbols. */
#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "elf/debug.h"
#include "target/names.h"
#include "trace/trace.h"

static const char *file_of(const struct constructor *constructor)
{
    return constructor->defined_in ? constructor->defined_in : constructor->object;
}

/* All of them are in one file. */
static void name_together(struct arena *arena, struct constructor **constructors, size_t count)
{
    SCRATCH_ARENA(scratch);
    struct debug_file file;
    uint64_t *addresses = arena_alloc(&scratch, count * sizeof *addresses);
    const char **names = arena_alloc(&scratch, count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        addresses[i] = constructors[i]->offset;
    debug_open(&file, file_of(constructors[0]));
    debug_symbols(&file, count, addresses, names);
    for (size_t i = 0; i < count; i++)
        constructors[i]->symbol = demangle(arena, names[i]);
    debug_close(&file);
}

struct constructor *names_give(struct arena *arena, struct constructor *constructor)
{
    if (constructor && !constructor->symbol)
        name_together(arena, &constructor, 1);
    return constructor;
}

static int by_file(const void *a, const void *b)
{
    return strcmp(file_of(*(struct constructor *const *)a),
                  file_of(*(struct constructor *const *)b));
}

void trace_name_constructors(struct arena *arena, struct processes *processes)
{
    SCRATCH_ARENA(scratch);
    struct VEC(struct constructor *) all = {0};
    vec_each (process, processes)
        vec_each (constructor, &process->constructors)
            vec_add(&scratch, &all, constructor);
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, by_file);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && by_file(&all.at[start], &all.at[end]) == 0)
            end++;
        name_together(arena, all.at + start, end - start);
    }
}
