/* A handle of one ABI means nothing to a library of the other, and the loader cannot tell. */
#include "host/mpi/libraries.h"

#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "host/mpi/identify.h"
#include "model/known_object.h"

static struct mpi_software identified(struct arena *arena, struct map *known,
                                      const struct process *process, const char *path)
{
    if (process->root)
        return mpi_identify_library(arena, process->root, path);
    struct mpi_software **place = (struct mpi_software **)map_place(arena, known, path);
    if (!*place) {
        *place = arena_alloc(arena, sizeof **place);
        **place = mpi_identify_library(arena, NULL, path);
    }
    return **place;
}

/* Open MPI and Intel MPI open such a client only when they mean to use it. */
static void add_loaded_protocols(struct arena *arena, struct process *process)
{
    struct strings *protocols = &process->mpi.library.protocols;
    protocols->capacity = protocols->count; /* other ranks share the list */
    vec_each (object, &process->objects) {
        const char *protocol = known_object(object->path)->protocol;
        if (protocol && !strings_contain(protocols, protocol))
            vec_add(arena, protocols, protocol);
    }
}

static void consider(struct mpi_use *mpi, struct mpi_software found)
{
    if (!found.path)
        return;
    if (!mpi->library.path || text_equal(mpi->library.path, found.path))
        mpi->library = found;
    else if (found.abi && found.abi != mpi->library.abi && !mpi->other_library.path)
        mpi->other_library = found;
}

void mpi_find_libraries(struct arena *arena, struct map *known, struct process *process)
{
    struct mpi_use *mpi = &process->mpi;
    if (mpi->library.path)
        consider(mpi, identified(arena, known, process, mpi->library.path));
    vec_each (object, &process->objects)
        if (!object->unloaded && known_object_is(object->path, KNOWN_MPI))
            consider(mpi, identified(arena, known, process, object->path));
    if (!mpi->library.path && process_is_in_mpi_init(process))
        consider(mpi, identified(arena, known, process, process->path));
    if (mpi->library.path)
        add_loaded_protocols(arena, process);
}

struct signs {
    struct arena *arena;
    enum mpi_abi own_abi;
    bool has_own;
    struct mpi_foreign foreign;
};

static bool note_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
    struct signs *signs = context;
    enum mpi_abi abi = mpi_abi_of_symbol(name);
    (void)symbol;
    signs->has_own |= abi == signs->own_abi;
    if (abi && abi != signs->own_abi)
        signs->foreign =
            (struct mpi_foreign){.abi = abi, .symbol = arena_strdup(signs->arena, name)};
    return signs->foreign.symbol != NULL;
}

/* Its symbols come from the headers, so they outweigh the library that it was linked against. */
static struct mpi_foreign foreign_signs(struct arena *arena, const struct process *process,
                                        const char *path)
{
    AUTO_BINARY(binary);
    const struct mpi_software *other = &process->mpi.other_library;
    struct signs signs = {.arena = arena, .own_abi = process->mpi.library.abi};
    struct dynamic dynamic;
    GElf_Sym symbol;
    const char *name;
    if (!binary_open(&binary, path, process->root))
        return signs.foreign;
    dynamic_open(&dynamic, &binary);
    bool found = symbols_each(&binary, note_symbol, &signs);
    for (size_t i = 1; !found && (name = dynamic_symbol(&dynamic, i, &symbol)); i++)
        found = note_symbol(name, &symbol, &signs);
    struct strings needed = dynamic_strings(arena, &dynamic, DT_NEEDED);
    if (!found && !signs.has_own && other->path && strings_contain(&needed, path_base(other->path)))
        return (struct mpi_foreign){.abi = other->abi, .library = other->path};
    return signs.foreign;
}

void mpi_find_foreign(struct arena *arena, struct process *process)
{
    struct mpi_use *mpi = &process->mpi;
    const struct frame *caller = process_mpi_caller(process);
    if (!caller || !mpi->library.abi)
        return;
    bool calls_other = false;
    for (const struct frame *frame = process->backtrace.at; frame < caller; frame++)
        calls_other |= text_equal(frame->object, mpi->other_library.path);
    /* Until one of two has been initialised, either may be the one that was meant. */
    if (calls_other && !mpi->init_ns)
        return;
    mpi->foreign = calls_other ? (struct mpi_foreign){.abi = mpi->other_library.abi,
                                                      .library = mpi->other_library.path}
                               : foreign_signs(arena, process, caller->object);
    mpi->foreign.object = mpi->foreign.abi ? caller->object : NULL;
}
