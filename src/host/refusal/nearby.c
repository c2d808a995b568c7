/* Breadth first, and within a budget: the folders are on a file system that a cluster shares. */
#include "host/refusal/nearby.h"

#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/root_file.h"
#include "base/text.h"
#include "model/known_object.h"

enum { FOLDER_LIMIT = 150, SUBFOLDER_LIMIT = 40, ENTRY_LIMIT = 5000, COPY_LIMIT = 2 };

struct place {
    const char *folder;
    int depth;     /* of the subfolders that are still to be searched */
    bool own_only; /* beside the working folder lie other people's */
};

struct nearby {
    struct arena *arena;
    const struct root *root;
    const char *argument;
    struct VEC(struct place) places;
    struct map seen;
};

static void add_place(struct nearby *it, const char *folder, int depth, bool own_only)
{
    if (text_starts(folder, "/") && it->places.count < FOLDER_LIMIT &&
        map_mark(it->arena, &it->seen, folder))
        vec_add(it->arena, &it->places, {folder, depth, own_only});
}

static void add_subfolders(struct nearby *it, struct place place)
{
    DIR *listing = place.depth && it->places.count < FOLDER_LIMIT
                       ? root_opendir(it->root, place.folder)
                       : NULL;
    const struct dirent *entry;
    size_t end = it->places.count + SUBFOLDER_LIMIT;
    for (int left = ENTRY_LIMIT;
         listing && left-- && it->places.count < end && (entry = readdir(listing));)
        if (*entry->d_name != '.' && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN))
            add_place(it,
                      path_from(it->arena, place.folder, arena_strdup(it->arena, entry->d_name)),
                      place.depth - 1, place.own_only);
    if (listing)
        closedir(listing);
}

/* PREFIX/share/NAME, for PREFIX/bin/NAME and for libNAME. */
static void add_installation(struct nearby *it, const struct process *process, const char *caller)
{
    const char *prefix = path_folder(it->arena, path_folder(it->arena, process->path));
    const char *stem = caller ? library_stem(it->arena, caller) : NULL;
    add_place(it,
              arena_printf(it->arena, "%s/share/%s", prefix,
                           stem ? stem + strlen("lib") : path_base(process->path)),
              1, false);
}

static bool is_shared_by_all(const struct root *root, const char *folder)
{
    struct stat status;
    return text_equal(folder, "/") || root_stat(root, folder, &status) || status.st_mode & S_ISVTX;
}

static void add_first_places(struct nearby *it, const struct process *process,
                             const struct failed_call *call)
{
    const char *here = call->directory ? call->directory : process->directory;
    const char *program = path_from(it->arena, process->directory, process_name(process));
    if (!here)
        return;
    add_place(it, here, is_shared_by_all(it->root, here) ? 0 : 3, false);
    vec_each_reversed (opened, &process->opened)
        if (process_reads_as_input(process, opened) && strchr(opened->path, '/') &&
            it->places.count < SUBFOLDER_LIMIT / 4)
            add_place(it,
                      path_folder(it->arena, path_from(it->arena, opened->directory, opened->path)),
                      0, false);
    add_place(it, process->directory, 0, false);
    add_place(it, strings_value(&process->private_environment, "SLURM_SUBMIT_DIR"), 1, false);
    add_place(it, strings_value(&process->private_environment, "PBS_O_WORKDIR"), 1, false);
    const char *parent = path_folder(it->arena, here);
    if (!is_shared_by_all(it->root, parent)) {
        add_place(it, parent, 2, true);
        add_place(it, path_folder(it->arena, parent), 0, true);
    }
    if (!path_is_systems(program))
        add_place(it, path_folder(it->arena, program), 1, false);
    add_installation(it, process, call->caller);
}

static bool may_search(const struct nearby *it, const struct place *place)
{
    struct stat status;
    return !place->own_only ||
           (root_stat(it->root, place->folder, &status) == 0 && status.st_uid == geteuid());
}

static const char *copy_in(struct arena *arena, const struct nearby *it, const char *folder,
                           const char *path)
{
    return *path == '/' ? NULL : root_real_path(arena, it->root, path_from(arena, folder, path));
}

/* The file that the argument leads to from this folder, or else the one that has its name. */
static struct refusal look_in(struct arena *arena, const struct nearby *it, const char *folder)
{
    const char *name = path_base(it->argument), *copy = copy_in(arena, it, folder, it->argument);
    if (copy || name == it->argument)
        return (struct refusal){REFUSAL_OTHER_FOLDER, copy, arena_strdup(arena, folder)};
    return (struct refusal){REFUSAL_OTHER_FOLDER, copy_in(arena, it, folder, name), NULL};
}

static struct strings folders_with_copies(void *context)
{
    struct nearby *it = context;
    struct strings folders = {0};
    struct map copies = {0};
    for (size_t i = 0; i < it->places.count && folders.count < COPY_LIMIT; i++) {
        struct place place = it->places.at[i];
        if (!may_search(it, &place))
            continue;
        const char *copy = look_in(it->arena, it, place.folder).subject;
        if (copy && map_mark(it->arena, &copies, copy))
            vec_add(it->arena, &folders, place.folder);
        add_subfolders(it, place);
    }
    return folders;
}

static bool is_known(const struct failed_call *call, const char *copy)
{
    vec_each (refusal, &call->refusals)
        if (text_equal(refusal->subject, copy))
            return true;
    return false;
}

void nearby_find(struct arena *arena, struct claims *claims, const struct process *process,
                 struct failed_call *call)
{
    SCRATCH_ARENA(scratch);
    struct nearby it = {.arena = &scratch, .root = process->root, .argument = call->argument};
    struct strings question = {0};
    const char *name = path_base(call->argument);
    if (!*name || *name == '.')
        return;
    add_first_places(&it, process, call);
    vec_add(&scratch, &question, "nearby");
    vec_add(&scratch, &question, call->argument);
    vec_each (place, &it.places)
        vec_add(&scratch, &question, place->folder);
    struct strings folders = claims_ask(claims, &question, folders_with_copies, &it);
    vec_each (folder, &folders) {
        struct refusal found = look_in(arena, &it, *folder);
        if (found.subject && !is_known(call, found.subject))
            vec_add(arena, &call->refusals, found);
    }
}
