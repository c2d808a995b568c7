/* A bind hides what the image has at that path, so a folder is bound only where it has nothing. */
#include "host/unbound.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"
#include "model/path_list.h"

enum { UNBOUND_LIMIT = 8, LAST_CALLS = 4 };

struct search {
    struct arena *arena, *scratch;
    const struct root *root;
    struct container *container;
};

/* An image has an empty folder where something is meant to be bound. */
static bool is_vacant(const struct search *it, const char *path)
{
    DIR *folder = root_opendir(it->root, path);
    if (!folder)
        return errno == ENOENT;
    const struct dirent *entry = readdir(folder);
    while (entry && (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")))
        entry = readdir(folder);
    closedir(folder);
    return !entry && !file_same(path, root_path(it->scratch, it->root, path));
}

/* A link that leads out of the folder would dangle inside. */
static const char *source_for_file(const struct search *it, const char *path)
{
    const char *folder = path_folder(it->scratch, path), *real = file_real_path(it->scratch, path),
               *real_folder = file_real_path(it->scratch, folder);
    return real && real_folder && path_is_within(real, real_folder) && is_vacant(it, folder)
               ? folder
               : path;
}

static struct unbound_path *note(const struct search *it, const char *wanted, const char *path)
{
    if (!path || *path != '/' || it->container->unbound.count == UNBOUND_LIMIT ||
        container_unbound(it->container, wanted))
        return NULL;
    /* A link in a bound folder may lead to one that is not bound. */
    const char *reached = root_path(it->scratch, it->root, path);
    if (!text_starts(reached, it->root->folder))
        return NULL;
    path = reached + strlen(it->root->folder);
    struct stat status;
    if (!is_vacant(it, path) || stat(path, &status))
        return NULL;
    vec_add(it->arena, &it->container->unbound,
            {.wanted = arena_strdup(it->arena, wanted),
             .host_path = arena_strdup(it->arena, path),
             .bind_source = arena_strdup(
                 it->arena, S_ISDIR(status.st_mode) ? path : source_for_file(it, path))});
    return vec_last(&it->container->unbound);
}

static void note_search(const struct search *it, const char *name, const struct strings *folders)
{
    if (strchr(name, '/'))
        note(it, name, name);
    else
        vec_each (folder, folders)
            note(it, name, path_from(it->scratch, *folder, name));
}

static void note_call(const struct search *it, const struct failed_call *call,
                      const struct process *runtime)
{
    const char *path = failed_call_path(it->scratch, call);
    if (call->operation == OPERATION_CREATE) {
        if (failed_call_is(call, "ENOENT EROFS"))
            note(it, path, path_folder(it->scratch, path));
        return;
    }
    if (!failed_call_is(call, "ENOENT") || note(it, path, path) || *call->argument == '/' ||
        !runtime || !runtime->directory || !is_vacant(it, runtime->directory))
        return;
    struct unbound_path *found =
        note(it, path, path_from(it->scratch, runtime->directory, call->argument));
    if (found)
        found->bind_source = found->directory = arena_strdup(it->arena, runtime->directory);
}

static void note_module(const struct search *it, const struct python_module *module,
                        const char *python_path)
{
    struct strings entries = path_list_entries(it->scratch, "PYTHONPATH", python_path);
    vec_each (entry, &entries) {
        const char *path = path_from(it->scratch, *entry, module->name);
        if (access(path, F_OK) && access(path = arena_printf(it->scratch, "%s.py", path), F_OK))
            continue;
        struct unbound_path *found = note(it, module->wanted, *entry);
        if (found)
            found->host_path = arena_strdup(it->arena, path);
    }
}

void unbound_find(struct arena *arena, const struct processes *run, struct process *process)
{
    SCRATCH_ARENA(scratch);
    const struct search it = {arena, &scratch, process->root, &process->container};
    const struct python_module *module = python_missing_module(&process->python);
    if (module && !module->copies.count)
        note_module(&it, module, strings_value(&process->private_environment, "PYTHONPATH"));
    vec_each (obstacle, &process->loading.obstacles)
        if (obstacle->kind == OBSTACLE_LIBRARY && obstacle->name)
            note_search(&it, obstacle->name, &obstacle->searched);
    vec_each_reversed (missed, &process->missed) {
        struct strings folders = path_list_entries(&scratch, "PATH", missed->search_path);
        note_search(&it, missed->name, &folders);
    }
    const struct process *runtime = process_runtime(run, process);
    int left = LAST_CALLS;
    vec_each_reversed (call, &process->failed_calls)
        if (failed_call_has_path(call) && (call->refusals.count || left-- > 0))
            note_call(&it, call, runtime);
}
