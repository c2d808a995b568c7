/* The loader's search is not replayed: this node's cache and folders need not be the job's. */
#include "crash/core/files.h"

#include <signal.h>

#include "elf/validate.h"
#include "host/mpi/libraries.h"
#include "model/known_object.h"

/* The loader goes breadth first, so the first to list a library is the one that asked for it. */
static void find_needer(struct target *target, const struct module *library, struct object *object)
{
    for (struct module *user = target->modules.at; user < library && !object->needed_by; user++)
        if (module_needs(user, library))
            object->needed_by = user->object->path;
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
    struct process *process = target->process;
    vec_each (module, &target->modules) {
        struct object *object = process->objects.at + (module->object - process->objects.at);
        if (!object->preloaded)
            find_needer(target, module, object);
    }
    find_truncated_file(target, core);
    examine_mpi(target);
}
