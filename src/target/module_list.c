/* The loader's list gives the order and the names. Without ptrace, the mappings still give the
 * files. */
#include "target/module_list.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static void list_mapped_code(struct tracee *tracee, const struct memory *memory)
{
    vec_each (mapping, &memory->mappings) {
        if (!mapping->inode || mapping->permissions[2] != 'x')
            continue;
        const char *path = memory_without_deleted_mark(&tracee->arena, mapping->name);
        if (!process_object(&tracee->process, path) && !text_ends(path, "/" PRELOAD_MODULE_NAME))
            log_reader_add_object(&tracee->reader, path, 0);
    }
}

void module_list_read(struct tracee *tracee, struct memory *memory)
{
    struct process *process = &tracee->process;
    if (process->objects.count)
        return;
    struct objects objects = memory_link_map(&memory->arena, memory, process->path);
    vec_each (object, &objects)
        log_reader_add_object(&tracee->reader,
                              *object->path
                                  ? path_from(&tracee->arena, process->directory, object->path)
                                  : process->path,
                              object->bias);
    if (!objects.count)
        list_mapped_code(tracee, memory);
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

void module_list_check_disk(struct process *process, struct memory *memory)
{
    vec_each (object, &process->objects)
        vec_each (mapping, &memory->mappings)
            if (is_mapping_of(memory, mapping, object)) {
                /* A name that cannot be found proves nothing if the mapped file is still there: the
                 * process may have changed its folder. */
                bool deleted = !text_equal(
                    mapping->name, memory_without_deleted_mark(&memory->arena, mapping->name));
                if (access(object->path, F_OK) == 0)
                    object->on_disk = deleted || !file_same(object->path, mapping->name)
                                          ? DISK_REPLACED
                                          : DISK_UNCHANGED;
                else if (deleted)
                    object->on_disk = DISK_DELETED;
                break;
            }
}
