/* The loader's list gives the order and the names. Without ptrace, the mappings still give the
 * files. */
#include "target/inventory.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static void list_mapped_code(struct member *member, const struct space *space)
{
    vec_each (mapping, &space->mappings) {
        if (!mapping->inode || mapping->permissions[2] != 'x')
            continue;
        const char *path = space_without_deleted_mark(&member->arena, mapping->name);
        if (!process_object(&member->process, path) && !text_ends(path, "/" PRELOAD_MODULE_NAME))
            journal_add_object(&member->journal, path, 0);
    }
}

void inventory_list(struct member *member, struct space *space)
{
    struct process *process = &member->process;
    if (process->objects.count)
        return;
    struct objects objects = space_link_map(&space->arena, space, process->path);
    vec_each (object, &objects)
        journal_add_object(&member->journal,
                           *object->path
                               ? path_from(&member->arena, process->directory, object->path)
                               : process->path,
                           object->bias);
    if (!objects.count)
        list_mapped_code(member, space);
}

static bool is_mapping_of(struct space *space, const struct mapping *mapping,
                          const struct object *object)
{
    if (!mapping->inode || mapping->permissions[2] != 'x')
        return false;
    const struct loaded_file *file = object->bias ? space_file(space, mapping->start) : NULL;
    return file
               ? file->bias == object->bias
               : text_equal(space_without_deleted_mark(&space->arena, mapping->name), object->path);
}

void inventory_check_disk(struct process *process, struct space *space)
{
    vec_each (object, &process->objects)
        vec_each (mapping, &space->mappings)
            if (is_mapping_of(space, mapping, object)) {
                /* A name that cannot be found proves nothing if the mapped file is still there: the
                 * process may have changed its folder. */
                bool deleted = !text_equal(
                    mapping->name, space_without_deleted_mark(&space->arena, mapping->name));
                if (access(object->path, F_OK) == 0)
                    object->on_disk = deleted || !file_same(object->path, mapping->name)
                                          ? DISK_REPLACED
                                          : DISK_UNCHANGED;
                else if (deleted)
                    object->on_disk = DISK_DELETED;
                break;
            }
}
