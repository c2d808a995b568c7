/* A library gets three things from what loads it: symbols, the libraries that are there already,
 * and an RPATH. Only its own installation counts as its host, or one environment's copy of a
 * library would excuse another's loss of it. */
#include "diagnose/scan/hosts.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ldso/ldso.h"
#include "ldso/limits.h"
#include "load/load_replay.h"
#include "model/known_object.h"

enum { OPENERS_KEPT = 4 };

/* The nearest folder above that has a bin, as far as the walk went; or NULL. */
static const char *prefix_of(struct arena *arena, const struct hosts *hosts, const char *path)
{
    const struct map *folders = &hosts->walk->folders;
    while (!text_equal(path, "/") && map_get(folders, path = path_folder(arena, path)))
        if (map_get(folders, path_from(arena, path, "bin")))
            return path;
    return NULL;
}

/* Without a prefix, the top of what was scanned. */
static const char *installation_of(struct arena *arena, const struct hosts *hosts, const char *path)
{
    const char *prefix = prefix_of(arena, hosts, path), *top = path_folder(arena, path);
    while (!prefix && !text_equal(top, "/") &&
           map_get(&hosts->walk->folders, path_folder(arena, top)))
        top = path_folder(arena, top);
    return prefix ? prefix : top;
}

static const char *key_of(struct arena *arena, const char *installation, const char *name)
{
    return arena_printf(arena, "%s//%s", installation, name);
}

static bool may_dlopen(struct file_cache *files, const struct process *process)
{
    vec_each (object, &process->objects) {
        struct library *file = file_cache_get(files, object->path);
        if (!known_object_is(file->soname, KNOWN_GLIBC_PART) &&
            file_cache_imports_dlopen(files, file))
            return true;
    }
    return false;
}

static void add_opener(struct hosts *hosts, const char *key, const char *program)
{
    struct arena *arena = hosts->walk->arena;
    struct strings *programs = map_get(&hosts->openers, key);
    if (!programs)
        programs = *map_place(arena, &hosts->openers, arena_strdup(arena, key)) =
            arena_alloc(arena, sizeof *programs);
    if (programs->count < OPENERS_KEPT)
        vec_add(arena, programs, program);
}

static bool is_from_run_path(const struct object *object)
{
    return text_equal(object->found_by, source_name(SOURCE_RPATH)) ||
           text_equal(object->found_by, source_name(SOURCE_RUNPATH));
}

/* Programs with one RPATH in one folder serve alike, so only the first is kept for it. */
static void learn_opener(struct hosts *hosts, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct file_cache *files = &hosts->predictor->files;
    const char *rpath = file_cache_get(files, process->path)->rpath;
    bool has_own = rpath != NULL;
    vec_each (object, &process->objects)
        has_own |= is_from_run_path(object);
    if (!has_own || !may_dlopen(files, process))
        return;
    const char *installation = installation_of(&scratch, hosts, process->path);
    vec_each (object, &process->objects)
        if (is_from_run_path(object))
            add_opener(hosts, key_of(&scratch, installation, path_base(object->path)),
                       process->path);
    const char *same = rpath ? key_of(&scratch, path_folder(&scratch, process->path), rpath) : NULL;
    if (same && !names_have(&hosts->run_paths, same)) {
        names_add(hosts->walk->arena, &hosts->run_paths, same);
        add_opener(hosts, key_of(&scratch, installation, ""), process->path);
    }
}

/* A stub, or a file that has lost the link with its soname, is loaded by nothing. */
static void learn_library(struct hosts *hosts, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct file_cache *files = &hosts->predictor->files;
    const char *soname = process->image.soname;
    const char *prefix = soname ? prefix_of(&scratch, hosts, process->path) : NULL;
    if (prefix && !strstr(process->path, "/stubs/") &&
        (text_equal(soname, path_base(process->path)) ||
         file_cache_get(files, path_from(&scratch, path_folder(&scratch, process->path), soname))
             ->arch))
        map_intern(hosts->walk->arena, &hosts->libraries, key_of(&scratch, prefix, soname));
}

/* A hard link elsewhere has another $ORIGIN, so the file's identity would not do. */
static void learn_linked(struct hosts *hosts, const char *path)
{
    SCRATCH_ARENA(scratch);
    if (map_get(&hosts->spellings, path))
        return;
    map_intern(hosts->walk->arena, &hosts->spellings, path);
    map_intern(hosts->walk->arena, &hosts->linked, file_real_path(&scratch, path));
}

void hosts_learn(struct hosts *hosts, const struct process *process, bool loads)
{
    if (process->image.kind == IMAGE_LIBRARY)
        learn_library(hosts, process);
    if (!loads)
        return;
    for (size_t i = 1; i < process->objects.count; i++)
        learn_linked(hosts, process->objects.at[i].path);
    if (process->image.kind == IMAGE_DYNAMIC)
        learn_opener(hosts, process);
}

/* Symbols that name no library may come from another plug-in. */
static bool would_open(struct hosts *hosts, const char *program, const char *path)
{
    SCRATCH_ARENA(scratch);
    struct process host = predictor_process(hosts->predictor, &scratch, program);
    AUTO_LOAD_REPLAY(replay, &scratch, &host);
    if (!load_replay_prepare(&replay))
        return false;
    struct link_map *link = ldso_start(&scratch, &replay.inputs);
    size_t first = link->dsos.count;
    ldso_open(link, link->program, path, NULL);
    struct link_errors errors = link_errors_find(link, first);
    vec_each (error, &errors)
        if (!error->deferred && (error->kind != OBSTACLE_SYMBOL || error->provider))
            return false;
    return link->dsos.count > first && !limits_stack_refusal(link, first);
}

static bool has_opener(struct hosts *hosts, const char *key, const char *path)
{
    const struct strings *programs = map_get(&hosts->openers, key);
    for (size_t i = 0; programs && i < programs->count; i++)
        if (would_open(hosts, programs->at[i], path))
            return true;
    return false;
}

enum hosting hosts_find(struct hosts *hosts, const char *path, const char *library)
{
    SCRATCH_ARENA(scratch);
    if (map_get(&hosts->linked, path))
        return HOSTING_SHOWN;
    if (!library)
        return HOSTING_NONE;
    const char *installation = installation_of(&scratch, hosts, path),
               *key = key_of(&scratch, installation, library);
    if (has_opener(hosts, key, path) || has_opener(hosts, key_of(&scratch, installation, ""), path))
        return HOSTING_SHOWN;
    return map_get(&hosts->libraries, key) ? HOSTING_POSSIBLE : HOSTING_NONE;
}
