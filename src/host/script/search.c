/* The files are looked at after the run, so one that is there by now counts as never missed. */
#include "host/script/search.h"

#include <errno.h>

#include "base/root_file.h"
#include "base/text.h"
#include "host/script/locate.h"
#include "model/known_object.h"

enum { MISSED_LIMIT = 16 };

bool search_is_absent(const struct missed_search *search, const char *folder, const char *name)
{
    struct stat status;
    const char *path = path_from(search->scratch, folder, name);
    return root_lstat(search->process->root,
                      path_from(search->scratch, search->process->directory, path), &status) &&
           (errno == ENOENT || errno == ENOTDIR);
}

bool search_is_absent_from(const struct missed_search *search, const char *list, const char *name)
{
    struct strings folders = text_split(search->scratch, list, ":");
    vec_each (folder, &folders)
        if (!search_is_absent(search, **folder ? *folder : ".", name))
            return false;
    return true;
}

bool search_has_child_since(const struct missed_search *search, int64_t time_ns)
{
    vec_each (child, search->run)
        if (child->parent_pid == search->process->pid && child->start_ns > time_ns)
            return true;
    return false;
}

const char *search_folders_tried(const struct missed_search *search, const char *name)
{
    const struct look_up *look_up = look_ups_find(&search->look_ups, name);
    return look_up ? strings_join(search->arena, &look_up->folders, ":") : NULL;
}

struct script_step search_step_of(const struct missed_search *search, const char *name, int line)
{
    struct sighting sighting = {{&name, 1, 0}, .name_only = true, .line = line};
    if (!known_object_is(search->process->path, KNOWN_SHELL))
        return (struct script_step){0};
    return locate_command(search->arena, scripts_get(search->scripts, search->process), &sighting);
}

void search_add(struct missed_search *search, struct missed_command missed, int line)
{
    struct process *process = search->process;
    vec_each (known, &process->missed)
        if (text_equal(known->name, missed.name) && !missed.is_last)
            return;
    missed.name = arena_strdup(search->arena, missed.name);
    missed.search_path =
        missed.search_path ? missed.search_path : search_folders_tried(search, missed.name);
    missed.step = search_step_of(search, missed.name, line);
    if (process->missed.count == MISSED_LIMIT)
        process->missed.count--;
    vec_add(search->arena, &process->missed, missed);
}

bool search_was_run(const struct processes *run, const char *name)
{
    vec_each (process, run)
        if (text_equal(path_base(process_name(process)), name) ||
            (process->arguments.count && text_equal(path_base(*process->arguments.at), name)))
            return true;
    return false;
}

bool search_is_fruitless(const struct processes *run, const struct process *process,
                         const struct look_up *look_up)
{
    return look_up_covers_path(look_up, process) && !search_was_run(run, look_up->name);
}
