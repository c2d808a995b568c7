/* A search path that a script expands may still lose entries, but never the last. */
#include "diagnose/bisect/untested.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/worker.h"
#include "diagnose/bisect/entries.h"
#include "host/write_access.h"
#include "model/path_list.h"
#include "model/setting.h"

enum { FILES_LOOKED_AT = 1000 };

static const struct worker_part path_part = {.what = "what a variable leads to: "};

/* Nothing tells which variables lead to code, so every path counts. */
static const char *who_else_can_write(struct write_access *access,
                                      const struct setting_change *change)
{
    struct stat status;
    const char *path = change->value;
    if (*path != '/' || stat(path, &status) ||
        !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return NULL;
    return S_ISDIR(status.st_mode) && change->kind == CHANGE_ADD_ENTRY
               ? write_access_within(access, path, text_starts(change->name, "LD_"))
               : write_access_to(access, path);
}

/* One entry is tried after all the others, so that each of them is seen to be absent. */
static void keep_an_entry(struct arena *arena, struct setting_changes *changes, const char *name)
{
    struct setting_change *last = NULL;
    size_t removable = 0;
    if (names_have(&changes->never_empty, name))
        return;
    names_add(arena, &changes->never_empty, name);
    vec_each (change, &changes->all)
        if (change->kind == CHANGE_REMOVE_ENTRY && text_equal(change->name, name) &&
            !change->untested) {
            last = !last || change->tier >= last->tier ? change : last;
            removable++;
        }
    if (!last)
        return;
    struct strings entries = path_list_entries(arena, name, last->current);
    struct names distinct = {0};
    vec_each (entry, &entries)
        if (**entry)
            names_add(arena, &distinct, *entry);
    if (!distinct.list.count || (distinct.list.count == 1 && *last->value))
        change_leave_untested(last, "it is the only entry");
    else if (removable >= distinct.list.count)
        last->tier = TIER_NEEDED;
}

void untested_choose(struct arena *arena, struct setting_changes *changes)
{
    SCRATCH_ARENA(scratch);
    struct write_access access = write_access_of(&scratch, NULL);
    vec_each (change, &changes->all) {
        const char *reason =
            change->kind == CHANGE_LIMIT ? NULL : setting_why_never_changed(change->name);
        if (!reason && !change->untested && change->value && change->kind != CHANGE_REORDER &&
            change->kind != CHANGE_REMOVE_ENTRY) {
            reason = "its file system gives no answer";
            WORKER_PART (&path_part, change->name)
                reason = arena_strdup(arena, who_else_can_write(&access, change));
        }
        if (reason)
            change_leave_untested(change, reason);
    }
}

static void keep_expanded(struct arena *arena, struct setting_changes *changes,
                          const struct script_needs *needs)
{
    vec_each (change, &changes->all) {
        if (text_starts(change->current, "/") && !path_list_is_search_path(change->name) &&
            names_have(&needs->beside_removal, change->name))
            change_leave_untested(change, "a script that removes files names it");
        bool is_expanded = names_have(&needs->variables, change->name);
        if (change->kind == CHANGE_LIMIT || !(is_expanded || needs->is_unread))
            continue;
        if (change_is_of_list(change) && path_list_is_search_path(change->name))
            keep_an_entry(arena, changes, change->name);
        else
            change_leave_untested(change, is_expanded ? "a script expands it"
                                                      : "a script that could not be read may "
                                                        "expand it");
    }
}

/* The result of $(command) is as empty as an unset variable, if the command is not found. */
static void keep_commands(struct arena *arena, struct setting_changes *changes,
                          const struct script_needs *needs)
{
    vec_each (command, &needs->commands.list) {
        if (names_have(&changes->commands, *command))
            continue;
        names_add(arena, &changes->commands, *command);
        struct setting_change *last = entries_holding(changes, "PATH", *command).last;
        if (last)
            change_leave_untested(last, "a script needs a command from there");
    }
}

/* Each path with all the folders above it, as spelled and without links. */
static struct names written_places(struct arena *arena, const struct strings *paths)
{
    struct names places = {0}, folders = {0};
    vec_each (path, paths) {
        const char *folder = path_folder(arena, *path), *real = NULL;
        if (!names_have(&folders, folder))
            WORKER_PART (&path_part, "a folder that was written to")
                real = file_real_path(arena, folder);
        names_add(arena, &folders, folder);
        const char *spellings[] = {*path, real ? path_from(arena, real, path_base(*path)) : NULL};
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            for (const char *at = spellings[i];
                 at && *at == '/' && at[1] && !names_have(&places, at); at = path_folder(arena, at))
                names_add(arena, &places, at);
    }
    return places;
}

static bool is_newer(const struct stat *status, int64_t start_ns)
{
    return status->st_mtim.tv_sec * NS_PER_S + status->st_mtim.tv_nsec >= start_ns;
}

/* For the writes that no auditor saw: of the path itself, or of what lies directly in it. */
static bool was_modified(const char *path, int64_t start_ns)
{
    struct stat status;
    bool modified =
        stat(path, &status) == 0 && !S_ISCHR(status.st_mode) && is_newer(&status, start_ns);
    DIR *folder = modified ? NULL : opendir(path);
    int left = FILES_LOOKED_AT;
    for (const struct dirent *entry; folder && !modified && left-- && (entry = readdir(folder));)
        modified = !text_equal(entry->d_name, "..") &&
                   fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
                   is_newer(&status, start_ns);
    if (folder)
        closedir(folder);
    return modified;
}

static bool is_written(const struct names *places, const char *here, const char *path,
                       int64_t unseen_since_ns)
{
    SCRATCH_ARENA(scratch);
    const char *real = file_real_path(&scratch, path);
    const char *whole = path_from(&scratch, here, path);
    return names_have(places, whole) || names_have(places, real) ||
           (real && unseen_since_ns && was_modified(real, unseen_since_ns));
}

static void keep_written(struct setting_changes *changes, const struct accesses *accesses,
                         int64_t start_ns)
{
    SCRATCH_ARENA(scratch);
    const struct names places = written_places(&scratch, &accesses->paths_written.list);
    const char *here = file_real_path(&scratch, ".");
    vec_each (change, &changes->all) {
        const char *path = change->kind == CHANGE_REMOVE_ENTRY ? change->value : change->current;
        if (change->untested || change->kind == CHANGE_LIMIT || !path || !*path ||
            path_list_is_search_path(change->name))
            continue;
        WORKER_PART (&path_part, change->name)
            if (is_written(&places, here, path, accesses->misses_writes ? start_ns : 0))
                change_leave_untested(
                    change,
                    change->was_made_past
                        ? "the run writes there, which showed only after a trial had changed it"
                        : "the run writes there");
    }
}

void untested_learn(struct arena *arena, struct setting_changes *changes,
                    const struct accesses *accesses, int64_t start_ns)
{
    keep_commands(arena, changes, &accesses->scripts);
    keep_expanded(arena, changes, &accesses->scripts);
    /* Without it, bash looks in the working folder too. */
    keep_an_entry(arena, changes, "PATH");
    if (accesses->paths_written.list.count || accesses->misses_writes)
        keep_written(changes, accesses, start_ns);
}
