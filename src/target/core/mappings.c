/* The segments have permissions but no names, and NT_FILE the reverse. gcore writes no segment for
 * most of what a file still holds, and marks all that it writes as readable. */
#include "target/core/mappings.h"

#include <elf.h>
#include <string.h>

#include "base/map.h"
#include "target/core/build.h"

static void set_permissions(struct mapping *mapping, uint32_t flags)
{
    memcpy(
        mapping->permissions,
        (char[]){flags & PF_R ? 'r' : '-', flags & PF_W ? 'w' : '-', flags & PF_X ? 'x' : '-', 'p'},
        4);
}

static void add_anonymous(struct memory *memory, const struct core *core,
                          const struct core_segment *segment)
{
    const struct core_auxiliary *auxiliary = &core->notes.auxiliary;
    struct extent extent = {segment->start, segment->end};
    struct mapping mapping = {segment->start, segment->end,
                              .name = extent_holds(extent, auxiliary->random) ? "[stack]"
                                      : segment->start == auxiliary->vdso     ? "[vdso]"
                                                                              : ""};
    /* Anonymous memory is seldom read-only, and often a guard. */
    set_permissions(&mapping,
                    core->file.by_debugger && segment->flags == PF_R ? 0 : segment->flags);
    vec_add(&memory->arena, &memory->mappings, mapping);
}

/* Memory that the loader made writable has a segment, so the rest is as the file's headers say. */
static uint32_t flags_by_headers(const struct core *core, const struct core_object *object,
                                 const struct core_mapped_file *part)
{
    struct first_page page;
    GElf_Phdr segment;
    uint32_t flags = 0;
    /* Without its program headers, any part of an ELF file may be code. */
    if (!first_page_open(&page, &core->file, object->start))
        return first_page_read(&page, &core->file, object->start) ? PF_R | PF_X : PF_R;
    for (size_t i = 0; first_page_segment(&page, i, &segment); i++) {
        uint64_t start = page.bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && start < part->end && part->start < start + segment.p_memsz)
            flags = segment.p_flags & ~PF_W;
    }
    return flags;
}

static struct core_object *object_named(struct arena *arena, struct core *core, struct map *inodes,
                                        const char *name)
{
    void **place = map_place(arena, inodes, name);
    if (!*place) {
        vec_add(arena, &core->objects, {name, .inode = core->objects.count + 1});
        *place = arena_alloc(arena, sizeof(size_t));
        *(size_t *)*place = core->objects.count - 1;
    }
    return &core->objects.at[*(size_t *)*place];
}

/* lld begins each segment of a small file in its first page. Asked only until the code is met. */
static bool is_later_segment(const struct core *core, const struct core_object *object,
                             const struct core_mapped_file *part)
{
    struct first_page page;
    GElf_Phdr segment;
    if (!first_page_open(&page, &core->file, object->start))
        return object->start && object->parts.count &&
               object->parts.at[object->parts.count - 1]->end == part->start;
    const struct core_segment *stored = core_file_segment(&core->file, part->start);
    for (size_t i = 0; first_page_segment(&page, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        if (page.bias + segment.p_vaddr - segment.p_offset == part->start)
            return !stored || !((stored->flags ^ segment.p_flags) & PF_X);
        if (segment.p_flags & PF_X)
            break;
    }
    return false;
}

static void add_file_part(struct memory *memory, struct core *core, struct map *inodes,
                          const struct core_mapped_file *part)
{
    struct core_object *object = object_named(&memory->arena, core, inodes, part->name);
    const struct core_segment *segment = core_file_segment(&core->file, part->start);
    struct mapping mapping = {part->start, part->end, part->offset, .inode = object->inode,
                              .name = part->name};
    /* A file may also be mapped as data, as by a library that prints backtraces. */
    if (!object->has_code && !part->offset && !is_later_segment(core, object, part)) {
        object->start = part->start;
        object->parts.count = 0;
    }
    set_permissions(&mapping, segment ? segment->flags : flags_by_headers(core, object, part));
    vec_add(&memory->arena, &object->parts, part);
    object->has_code |= object->start && mapping.permissions[2] == 'x';
    vec_add(&memory->arena, &memory->mappings, mapping);
}

static bool is_free(const struct memory *memory, uint64_t address)
{
    return !memory->mappings.count || vec_last(&memory->mappings)->end <= address;
}

void core_mappings_add(struct memory *memory, struct core *core)
{
    struct map inodes = {0};
    size_t segments = 0, parts = 0;
    vec_expect(&memory->arena, &memory->mappings, core->file.memory.count);
    while (segments < core->file.memory.count || parts < core->notes.files.count) {
        if (parts < core->notes.files.count &&
            (segments == core->file.memory.count ||
             core->notes.files.at[parts].start <= core->file.memory.at[segments].start)) {
            if (is_free(memory, core->notes.files.at[parts++].start))
                add_file_part(memory, core, &inodes, &core->notes.files.at[parts - 1]);
        } else if (is_free(memory, core->file.memory.at[segments++].start)) {
            add_anonymous(memory, core, &core->file.memory.at[segments - 1]);
        }
    }
}
