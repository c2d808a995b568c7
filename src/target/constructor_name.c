/* One pass over each file's symbols serves every process that loaded it. */
#include "target/constructor_name.h"

#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "elf/debug.h"

struct unnamed {
    const char *file;
    struct constructor *constructor;
};

static struct unnamed unnamed_of(struct arena *arena, const struct process *process,
                                 struct constructor *constructor)
{
    const char *path = constructor->defined_in ? constructor->defined_in : constructor->object;
    return (struct unnamed){root_path(arena, process->root, path), constructor};
}

/* All of them are in one file. */
static void name_together(struct arena *arena, const struct unnamed *all, size_t count)
{
    SCRATCH_ARENA(scratch);
    struct debug_file file;
    uint64_t *addresses = arena_alloc(&scratch, count * sizeof *addresses);
    const char **names = arena_alloc(&scratch, count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        addresses[i] = all[i].constructor->offset;
    debug_open(&file, all->file);
    debug_symbols(&file, count, addresses, names);
    for (size_t i = 0; i < count; i++)
        all[i].constructor->symbol = demangle(arena, names[i]);
    debug_close(&file);
}

struct constructor *constructor_name(struct arena *arena, const struct process *process,
                                     struct constructor *constructor)
{
    if (constructor && !constructor->symbol) {
        struct unnamed one = unnamed_of(arena, process, constructor);
        name_together(arena, &one, 1);
    }
    return constructor;
}

static int by_file(const void *a, const void *b)
{
    return strcmp(((const struct unnamed *)a)->file, ((const struct unnamed *)b)->file);
}

void constructor_name_all(struct arena *arena, struct processes *processes)
{
    SCRATCH_ARENA(scratch);
    struct VEC(struct unnamed) all = {0};
    vec_each (process, processes)
        vec_each (constructor, &process->constructors)
            if (!constructor->symbol && process_code_is_reachable(process))
                vec_add(&scratch, &all, unnamed_of(&scratch, process, constructor));
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, by_file);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && by_file(&all.at[start], &all.at[end]) == 0)
            end++;
        name_together(arena, all.at + start, end - start);
    }
}
