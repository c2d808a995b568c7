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

enum { OPENERS_KEPT = 4, CALLERS_KEPT = 64 };

/* The nearest folder above that has a bin, as far as the walk went; or NULL. Python's packages load
 * each other's libraries, so one's own bin does not count, and their folder may stand in. */
static const char *prefix_of(struct arena *arena, const struct hosts *hosts, const char *path)
{
    const struct map *folders = &hosts->walk->folders;
    const char *prefix = NULL, *packages = NULL;
    while (!text_equal(path, "/") && map_get(folders, path = path_folder(arena, path))) {
        if (text_ends(path, "/site-packages") || text_ends(path, "/dist-packages")) {
            packages = path;
            prefix = NULL;
        } else if (!prefix && map_get(folders, path_from(arena, path, "bin"))) {
            prefix = path;
        }
    }
    return prefix ? prefix : packages;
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

static void add_to_list(struct hosts *hosts, struct map *lists, const char *key, const char *path,
                        size_t limit)
{
    struct arena *arena = hosts->walk->arena;
    struct strings *list = map_get(lists, key);
    if (!list)
        list = *map_place(arena, lists, arena_strdup(arena, key)) =
            arena_alloc(arena, sizeof *list);
    if (list->count < limit)
        vec_add(arena, list, arena_strdup(arena, path));
}

static struct strings list_of(const struct map *lists, const char *key)
{
    const struct strings *list = map_get(lists, key);
    return list ? *list : (struct strings){0};
}

static bool is_new(struct hosts *hosts, struct map *set, const char *key)
{
    return !map_get(set, key) && map_intern(hosts->walk->arena, set, key);
}

static bool is_from_run_path(const struct object *object)
{
    return text_equal(object->found_by, source_name(SOURCE_RPATH)) ||
           text_equal(object->found_by, source_name(SOURCE_RUNPATH));
}

/* Returns whether the program may call dlopen. */
static bool learn_callers(struct hosts *hosts, const struct process *process,
                          const char *installation)
{
    SCRATCH_ARENA(scratch);
    struct file_cache *files = &hosts->predictor->files;
    bool any = false;
    vec_each (object, &process->objects) {
        struct library *file = file_cache_get(files, object->path);
        if (!file_cache_imports_dlopen(files, file) ||
            known_object_is(file->soname, KNOWN_GLIBC_PART))
            continue;
        any = true;
        if ((object == process->objects.at || is_from_run_path(object)) &&
            is_new(hosts, &hosts->known, key_of(&scratch, file->identity, installation)))
            add_to_list(hosts, &hosts->callers, installation, object->path, CALLERS_KEPT);
    }
    return any;
}

/* Programs with one RPATH in one folder serve alike, so only the first is kept for it. */
static void learn_opener(struct hosts *hosts, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    const char *path = process->path,
               *rpath = file_cache_get(&hosts->predictor->files, path)->rpath;
    const char *installation = installation_of(&scratch, hosts, path);
    if (!learn_callers(hosts, process, installation))
        return;
    vec_each (object, &process->objects)
        if (is_from_run_path(object))
            add_to_list(hosts, &hosts->openers,
                        key_of(&scratch, installation, path_base(object->path)), path,
                        OPENERS_KEPT);
    if (rpath && is_new(hosts, &hosts->known, key_of(&scratch, path_folder(&scratch, path), rpath)))
        add_to_list(hosts, &hosts->openers, key_of(&scratch, installation, ""), path, OPENERS_KEPT);
}

/* A stub, or a file that has lost the link with its soname, is loaded by nothing. */
static void learn_library(struct hosts *hosts, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct arena *arena = hosts->walk->arena;
    const char *path = process->path, *soname = process->image.soname;
    const char *prefix = soname ? prefix_of(&scratch, hosts, path) : NULL;
    if (prefix && !strstr(path, "/stubs/") &&
        file_cache_get(&hosts->predictor->files,
                       path_from(&scratch, path_folder(&scratch, path), soname))
            ->arch)
        *map_place(arena, &hosts->libraries, key_of(arena, prefix, soname)) =
            arena_alloc(arena, sizeof(enum hosting));
}

void hosts_learn(struct hosts *hosts, const struct process *process, bool loads)
{
    if (process->image.kind == IMAGE_LIBRARY)
        learn_library(hosts, process);
    if (!loads)
        return;
    for (size_t i = 1; i < process->objects.count; i++) {
        const char *path = process->objects.at[i].path,
                   *identity = file_cache_get(&hosts->predictor->files, path)->identity;
        if (identity && is_new(hosts, &hosts->spellings, path))
            add_to_list(hosts, &hosts->linked, identity, path, SIZE_MAX);
    }
    if (process->image.kind == IMAGE_DYNAMIC)
        learn_opener(hosts, process);
}

/* A hard link elsewhere has another $ORIGIN, so the file's identity is not enough. */
static bool is_linked(struct hosts *hosts, const char *path)
{
    SCRATCH_ARENA(scratch);
    struct strings spellings =
        list_of(&hosts->linked, file_cache_get(&hosts->predictor->files, path)->identity);
    vec_each (spelling, &spellings)
        if (text_equal(file_real_path(&scratch, *spelling), path))
            return true;
    return false;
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
    struct strings programs = list_of(&hosts->openers, key);
    vec_each (program, &programs)
        if (would_open(hosts, *program, path))
            return true;
    return false;
}

/* As the launcher of Java names libjvm.so, which every library of Java then finds loaded. */
static bool is_opened_by_name(struct hosts *hosts, const char *installation, const char *library)
{
    struct file_cache *files = &hosts->predictor->files;
    struct strings callers = list_of(&hosts->callers, installation);
    vec_each (caller, &callers)
        if (binary_holds_text(file_cache_tables(files, file_cache_get(files, *caller))->binary,
                              library))
            return true;
    return false;
}

enum hosting hosts_find(struct hosts *hosts, const char *path, const char *library, bool is_missing)
{
    SCRATCH_ARENA(scratch);
    if (is_linked(hosts, path))
        return HOSTING_SHOWN;
    if (!library)
        return HOSTING_NONE;
    const char *installation = installation_of(&scratch, hosts, path),
               *key = key_of(&scratch, installation, library);
    if (has_opener(hosts, key, path) || has_opener(hosts, key_of(&scratch, installation, ""), path))
        return HOSTING_SHOWN;
    enum hosting *of_copy = is_missing ? map_get(&hosts->libraries, key) : NULL;
    if (of_copy && !*of_copy)
        *of_copy =
            is_opened_by_name(hosts, installation, library) ? HOSTING_SHOWN : HOSTING_POSSIBLE;
    return of_copy ? *of_copy : HOSTING_NONE;
}
