/* The loader's search is not replayed: this node's cache and folders need not be the job's. */
#include "crash/core/files.h"

#include <signal.h>

#include "base/text.h"
#include "elf/validate.h"
#include "host/mpi/libraries.h"
#include "model/known_object.h"

/* The loader goes breadth first, so the first to list a library is the one that asked for it. */
static void find_needers(struct target *target)
{
    struct objects *objects = &target->process->objects;
    struct map users = {0};
    vec_each (module, &target->modules) {
        struct object *object = &objects->at[module->object - objects->at];
        const struct object *user = map_get(&users, path_base(object->path));
        object->needed_by = user && !object->preloaded ? user->path : NULL;
        vec_each (needed, &module_open(module)->needed) {
            void **place = map_place(target->scratch, &users, path_base(*needed));
            *place = *place ? *place : object;
        }
    }
}

/* The loader may have met the gap before it had listed the file. */
static void find_truncated_file(struct target *target, const struct core *core)
{
    struct process *process = target->process;
    const struct core_object *object =
        core_object_of(core, memory_mapping(target->memory, process->fault.address));
    struct copy file = {.path = process->fault.memory_object};
    struct dynamic dynamic;
    AUTO_BINARY(binary);
    if (process->fault.signal != SIGBUS || !file.path || !object ||
        !binary_open(&binary, object->found, NULL))
        return;
    dynamic_open(&dynamic, &binary);
    validate_file(&dynamic, &file);
    if (file.flaw == FLAW_TRUNCATED)
        vec_add(target->arena, &process->loading.obstacles,
                {.kind = OBSTACLE_DAMAGE, .occasion = OCCASION_START, .file = file});
}

static void examine_mpi(struct target *target)
{
    struct process *process = target->process;
    const struct frame *caller = process_mpi_caller(process);
    const struct object *calling = caller ? process_object(process, caller->object) : NULL;
    vec_each (object, &process->objects)
        if (object->on_disk && (object == calling || known_object_is(object->path, KNOWN_MPI)))
            return;
    mpi_find_libraries(target->arena, &(struct map){0}, process);
    mpi_find_foreign(target->arena, process);
}

void core_files_examine(struct target *target, const struct core *core)
{
    find_needers(target);
    find_truncated_file(target, core);
    examine_mpi(target);
}
