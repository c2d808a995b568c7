/* What has been read of a core file. */
#pragma once

#include "target/core/notes.h"
#include "target/target.h"

/* A file that the process had mapped. */
struct core_object {
    const char *name;     /* as the core has it */
    uint64_t inode;       /* of its mappings */
    uint64_t start;       /* where its first page is; 0 if that is not mapped */
    uint64_t bias;        /* like the next three, it needs core_objects_find */
    const char *build_id; /* from the core's memory, or NULL */
    const char *found;    /* a file that is the same build, or NULL */
    enum disk_state on_disk;
    bool has_code, lines_unproved;
    struct VEC(const struct core_mapped_file *) parts;
};

struct core {
    struct core_file file;
    struct core_notes notes;
    struct VEC(struct core_object) objects; /* by inode, from 1 */
};

/* NULL for anonymous memory, or for no mapping. */
static inline struct core_object *core_object_of(const struct core *core,
                                                 const struct mapping *mapping)
{
    return mapping && mapping->inode ? &core->objects.at[mapping->inode - 1] : NULL;
}
