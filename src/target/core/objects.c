/* The mappings name the files, and the loader's list gives their order and the names that a live
 * run would show. */
#include "target/core/objects.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/image.h"
#include "model/known_object.h"
#include "target/core/build.h"

enum { NAMES_SHOWN = 3 };

struct search {
    struct target *target;
    struct core *core;
    const char *given;                     /* PROGRAM, or NULL */
    struct core_object *program;           /* NULL if the core does not tell */
    bool given_fits;                       /* though it is not proved */
    struct strings older, alike, unproved; /* the names of the files with such a match */
};

static const char *recorded_path(struct arena *arena, const struct core_object *object)
{
    return memory_without_deleted_mark(arena, object->name);
}

/* Where a library is, if it was moved in one tree with the program. */
static const char *moved_with_program(const struct search *it, const char *path)
{
    struct arena *arena = it->target->arena;
    if (!it->program || !it->program->found)
        return NULL;
    const char *was = path_folder(arena, recorded_path(arena, it->program)),
               *is = path_folder(arena, it->program->found);
    for (; *was == '/' && was[1] && is[1];
         was = path_folder(arena, was), is = path_folder(arena, is))
        if (path_is_within(path, was))
            return arena_printf(arena, "%s%s", is, path + strlen(was));
    return NULL;
}

static void find_build(struct search *it, struct core_object *object)
{
    struct arena *arena = it->target->arena;
    const char *path = recorded_path(arena, object), *name = path_base(path);
    const char *places[] = {
        object == it->program ? it->given : NULL, path, moved_with_program(it, path),
        path_from(arena, path_folder(arena, it->core->file.path), name),
        it->given ? path_from(arena, path_folder(arena, it->given), name) : NULL};
    build_identify(arena, &it->core->file, object);
    object->on_disk = DISK_DELETED;
    for (size_t i = 0; i < COUNT_OF(places) && !object->found; i++) {
        enum build_match match =
            places[i] ? build_compare(&it->core->file, object, places[i]) : BUILD_ABSENT;
        if (match == BUILD_UNPROVED)
            object->on_disk = DISK_UNPROVED;
        else if (match == BUILD_OTHER && places[i] == path && object->on_disk == DISK_DELETED)
            object->on_disk = DISK_REPLACED;
        it->given_fits |= match == BUILD_UNPROVED && places[i] == it->given;
        if (match < BUILD_ALIKE)
            continue;
        object->found = file_same(path, places[i]) ? path : file_real_path(arena, places[i]);
        object->on_disk = object->found ? DISK_UNCHANGED : object->on_disk;
        object->lines_unproved = match == BUILD_ALIKE;
        if (match != BUILD_SAME)
            vec_add(it->target->scratch, match == BUILD_OLDER ? &it->older : &it->alike, name);
    }
    if (object->on_disk == DISK_UNPROVED)
        vec_add(it->target->scratch, &it->unproved, name);
}

static const char *path_of(struct arena *arena, const struct core_object *object)
{
    return object->found ? object->found : recorded_path(arena, object);
}

static struct core_object *object_at(const struct search *it, uint64_t address)
{
    return core_object_of(it->core, memory_mapping(it->target->memory, address));
}

static void describe_program(const struct search *it)
{
    struct target *target = it->target;
    struct process *process = target->process;
    const char *found = it->program ? it->program->found : NULL, *name = it->core->notes.name;
    AUTO_BINARY(binary);
    process->path = it->program     ? path_of(target->arena, it->program)
                    : name && *name ? arena_strdup(target->arena, name)
                                    : "the program";
    process->image = (struct image){.kind = target->memory->loader_start ? IMAGE_DYNAMIC : 0,
                                    .bits = target->memory->arch->bits};
    if (binary_open(&binary, found, NULL))
        image_describe(target->arena, &binary, &process->image, NULL);
    /* What was started through the loader is one of the other objects. */
    process->core.other_program = it->program && !it->given_fits ? it->given : NULL;
    vec_each (object, &it->core->objects)
        if (it->given && object->found && file_same(it->given, object->found))
            process->core.other_program = NULL;
}

/* The loader's name may be a link that leads elsewhere by now, or be relative to a folder that the
 * core does not record. */
static const char *path_by_loader(struct arena *arena, const struct core_object *object,
                                  const char *name)
{
    const char *path = path_of(arena, object);
    const char *beside = path_from(arena, path_folder(arena, path), path_base(name));
    if (!object->found || !*name)
        return path;
    if (*name == '/' && file_same(name, path))
        return arena_strdup(arena, name);
    return file_same(beside, path) ? beside : path;
}

static void add_object(const struct search *it, bool *added, const struct core_object *object,
                       const char *name)
{
    struct target *target = it->target;
    if (!object || !object->has_code || added[object->inode] ||
        known_object_is(recorded_path(target->scratch, object), KNOWN_AUDITOR))
        return;
    added[object->inode] = true;
    process_add_object(target->arena, target->process, path_by_loader(target->arena, object, name),
                       object->bias);
    struct object *last = vec_last(&target->process->objects);
    last->build_id = object->build_id;
    last->on_disk = object->on_disk;
    last->lines_unproved = object->lines_unproved;
    last->identified = true;
}

static void list_objects(const struct search *it)
{
    struct target *target = it->target;
    bool *added = arena_alloc(target->scratch, it->core->objects.count + 1);
    struct objects listed = memory_link_map(target->scratch, target->memory, target->process->path);
    add_object(it, added, it->program, "");
    vec_each (entry, &listed) {
        const struct core_object *object = object_at(it, entry->bias);
        add_object(it, added, object && object->bias == entry->bias ? object : NULL, entry->path);
    }
    vec_each_reversed (object, &it->core->objects)
        add_object(it, added, object, "");
}

static void note_files(struct target *target, const char *what, struct strings names,
                       const char *reason)
{
    bool has_more = names.count > NAMES_SHOWN;
    names.count = has_more ? NAMES_SHOWN : names.count;
    if (names.count)
        vec_add(target->arena, &target->process->unseen,
                arena_printf(target->arena, "%s %s%s: %s", what,
                             strings_join(target->arena, &names, ", "),
                             has_more ? " and others" : "", reason));
}

static void note_gaps(const struct search *it)
{
    struct target *target = it->target;
    if (!it->core->notes.files.count)
        vec_add(target->arena, &target->process->unseen,
                "its program and libraries: the core has no list of mapped files");
    note_files(target, "the build id of", it->older,
               "the core holds none, so only layout and age show that the file is the same");
    note_files(target, "the build id and source lines of", it->alike,
               "the file is newer than the core, and only its data show that it is the same");
    note_files(target, "the code of", it->unproved,
               "the core holds no build id, and the file is newer than the core");
}

/* Generated code may lie in a file too. */
static bool may_be_elf(const struct core *core, const struct core_object *object)
{
    char start[SELFMAG];
    if (core_file_read_memory(&core->file, object->start, start, sizeof start))
        return memcmp(start, ELFMAG, SELFMAG) == 0;
    return object->parts.count > 1;
}

void core_objects_find(struct target *target, struct core *core, const char *program)
{
    struct search it = {target, core, .given = program};
    vec_each (object, &core->objects)
        object->has_code &= may_be_elf(core, object);
    it.program = object_at(&it, core->notes.auxiliary.entry);
    if (it.program)
        find_build(&it, it.program);
    vec_each (object, &core->objects)
        if (object->has_code && object != it.program)
            find_build(&it, object);
    vec_each (mapping, &target->memory->mappings) {
        const struct core_object *object = core_object_of(core, mapping);
        mapping->name = object && object->found ? object->found : mapping->name;
        /* A copy that is mapped as data must not pass for the start of the loaded one. */
        if (object && object->has_code && mapping->start < object->start)
            mapping->inode = 0;
    }
    describe_program(&it);
    list_objects(&it);
    note_gaps(&it);
}
