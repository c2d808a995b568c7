/* The loader's list gives the order and the names. Without ptrace, the mappings still give the
 * files. */
#include "target/module_list.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "model/known_object.h"

static void list_mapped_code(struct target *target)
{
    vec_each (mapping, &target->memory->mappings) {
        if (!mapping->inode || mapping->permissions[2] != 'x')
            continue;
        const char *path = memory_without_deleted_mark(target->arena, mapping->name);
        if (!process_object(target->process, path) && !known_object_is(path, KNOWN_AUDITOR))
            process_add_object(target->arena, target->process, path, 0);
    }
}

void module_list_read(struct target *target)
{
    struct process *process = target->process;
    if (process->objects.count)
        return;
    struct objects objects = memory_link_map(target->arena, target->memory, process->path);
    vec_each (object, &objects)
        process_add_object(target->arena, process,
                           *object->path
                               ? path_from(target->arena, process->directory, object->path)
                               : process->path,
                           object->bias);
    if (!objects.count)
        list_mapped_code(target);
}

static bool is_mapping_of(struct memory *memory, const struct mapping *mapping,
                          const struct object *object)
{
    if (!mapping->inode || mapping->permissions[2] != 'x')
        return false;
    const struct loaded_file *file = object->bias ? memory_file(memory, mapping->start) : NULL;
    return file ? file->bias == object->bias
                : text_equal(memory_without_deleted_mark(&memory->arena, mapping->name),
                             object->path);
}

static const struct mapping *mapping_of(struct memory *memory, const struct object *object)
{
    vec_each (mapping, &memory->mappings)
        if (is_mapping_of(memory, mapping, object))
            return mapping;
    return NULL;
}

/* The process may have loaded it under another root, or before it was replaced, which only the
 * mapping remembers. */
static const char *readable_path(struct memory *memory, const struct object *object)
{
    const struct mapping *mapping =
        memory->root || object->on_disk ? mapping_of(memory, object) : NULL;
    return mapping           ? memory_readable_path(memory, mapping)
           : object->on_disk ? NO_FILE
                             : root_path(&memory->arena, memory->root, object->path);
}

void module_list_open(struct target *target)
{
    if (target->modules.count)
        return;
    vec_each (object, &target->process->objects) {
        uint64_t kinds = known_object(object->path)->kinds;
        if (!object->unloaded)
            vec_add(target->scratch, &target->modules,
                    {.object = object,
                     .arena = target->scratch,
                     .readable_path = readable_path(target->memory, object),
                     .stem = library_stem(target->scratch, object->path),
                     .is_program = text_equal(object->path, target->process->path),
                     .is_libc = kinds & KNOWN_C_RUNTIME,
                     .is_blas = kinds & KNOWN_BLAS,
                     .is_runtime = kinds & (KNOWN_C_RUNTIME | KNOWN_CXX_RUNTIME)});
    }
}

/* A name that cannot be found proves nothing if the mapped file is still there: the process may
 * have changed its folder, or its root. */
static enum disk_state disk_state_of(struct memory *memory, const struct mapping *mapping,
                                     const struct object *object)
{
    const char *path = root_path(&memory->arena, memory->root, object->path);
    if (mapping_is_deleted(mapping))
        return access(path, F_OK) == 0 ? DISK_REPLACED : DISK_DELETED;
    const char *mapped = memory_readable_path(memory, mapping);
    return access(path, F_OK) != 0 || file_same(path, mapped) ||
                   (memory->root && file_same(object->path, mapped))
               ? DISK_UNCHANGED
               : DISK_REPLACED;
}

void module_list_check_disk(struct target *target)
{
    vec_each (object, &target->process->objects) {
        const struct mapping *mapping = mapping_of(target->memory, object);
        if (mapping)
            object->on_disk = disk_state_of(target->memory, mapping, object);
    }
}
