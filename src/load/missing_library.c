/* Collects a clue for each known way of missing a library. */
#include "load/missing_library.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ldso/search.h"
#include "load/fix/path_origin.h"

enum { SEARCHED_LIMIT = 64 };

static void note(struct fix_search *fix, enum clue_kind kind, const char *subject,
                 const char *detail, int64_t amount)
{
    obstacle_note(fix->replay->arena, fix->obstacle, (struct clue){kind, subject, detail, amount});
}

static bool holds(struct fix_search *fix, const char *folder)
{
    const char *path = path_from(fix->replay->arena, folder, fix->error.name);
    const struct library *library = file_cache_get(&fix->replay->file_cache, path);
    return library->abi == fix->replay->inputs.loader->abi;
}

void missing_library_passed_over(struct arena *arena, struct link_map *link,
                                 const struct node *missing, struct obstacle *obstacle)
{
    struct map seen = {0};
    struct search search = search_first(link, missing->parent, missing->name, missing->directory);
    vec_each (hit, &search.hits)
        if (map_mark(arena, &seen,
                     hit->library->identity ? hit->library->identity : hit->file.path))
            vec_add(arena, &obstacle->copies, hit->file);
}

static void add_searched(struct fix_search *fix, const char *folder)
{
    struct strings *searched = &fix->obstacle->searched;
    if (searched->count < SEARCHED_LIMIT && !strings_contain(searched, folder))
        vec_add(fix->replay->arena, searched, folder);
}

static bool is_hwcaps_folder(const struct fix_search *fix, const char *folder)
{
    vec_each (name, &fix->replay->inputs.loader->subfolders)
        if (text_ends(folder, *name) && strlen(folder) > strlen(*name) &&
            folder[strlen(folder) - strlen(*name) - 1] == '/')
            return true;
    return false;
}

/* The paths that the real loader tried, if the exec was replayed under rtld-audit. It skips the
 * folders that it has already found to be absent. */
static void add_seen_search(struct fix_search *fix)
{
    vec_each (event, &fix->replay->process->audit) {
        if (event->kind != AUDIT_SEARCH || !event->name || !strchr(event->name, '/') ||
            !text_equal(path_base(event->name), fix->error.name))
            continue;
        const char *folder = path_folder(fix->replay->arena, event->name);
        if (!is_hwcaps_folder(fix, folder))
            add_searched(fix, folder);
    }
    fix->obstacle->search_seen = fix->obstacle->searched.count > 0;
}

static const char *piece_that_holds(struct fix_search *fix, const char *entry)
{
    struct strings pieces = scan_pieces(fix->replay->arena, entry);
    vec_each (piece, &pieces)
        if (holds(fix, path_from(fix->replay->arena, fix->replay->inputs.directory, *piece)))
            return *piece;
    return NULL;
}

static void check_absent_entry(struct fix_search *fix, const struct stop *stop,
                               const struct folder *folder)
{
    struct load_replay *replay = fix->replay;
    const char *origin =
        stop->owner ? path_folder(replay->arena, stop->owner->file.path) : replay->inputs.origin;
    const char *meant = scan_meaning(replay, folder->entry, origin),
               *piece = piece_that_holds(fix, folder->entry);
    if (meant && holds(fix, meant))
        note(fix, CLUE_LITERAL_ENTRY, folder->entry, meant, stop->source);
    else if (piece)
        note(fix, CLUE_STRAY_ENTRY, folder->entry, piece, stop->source);
    else if (meant)
        note(fix, CLUE_IDLE_LITERAL, folder->entry, NULL, stop->source);
    else if (access(folder->path, F_OK) == 0)
        note(fix, CLUE_FILE_ENTRY, folder->entry, NULL, stop->source);
    else if (!strchr("/$", *folder->entry))
        note(fix, CLUE_RELATIVE_ENTRY, folder->entry, replay->inputs.directory, stop->source);
    else if (errno == ENOENT && stop->source != SOURCE_DEFAULT &&
             fix->obstacle->clues.count < SEARCHED_LIMIT)
        note(fix, CLUE_ABSENT_ENTRY, folder->path, stop->owner ? stop->owner->file.path : NULL,
             stop->source);
}

static void check_search(struct fix_search *fix)
{
    struct search search = search_all(fix->baseline.link, fix->error.needer, fix->error.name);
    add_seen_search(fix);
    vec_each (stop, &search.stops) {
        if (!stop->list)
            continue;
        vec_each (folder, &stop->list->folders) {
            if (folder->is_subfolder)
                continue;
            if (!fix->obstacle->search_seen)
                add_searched(fix, folder->path);
            if (!folder->exists)
                check_absent_entry(fix, stop, folder);
        }
    }
}

static const struct folder *holder_in(struct fix_search *fix, const struct folder_list *list)
{
    for (size_t i = 0; list && i < list->folders.count; i++)
        if (list->folders.at[i].exists && holds(fix, list->folders.at[i].path))
            return &list->folders.at[i];
    return NULL;
}

static void check_inheritance(struct fix_search *fix)
{
    struct link_map *link = fix->baseline.link;
    const struct node *needer = fix->error.needer;
    for (struct node *above = needer->parent; above; above = above->parent) {
        const struct folder *folder = holder_in(fix, search_own_list(link, above));
        if (folder && (above->library->runpath || needer->library->runpath)) {
            note(fix, above->library->runpath ? CLUE_NOT_INHERITED : CLUE_RPATH_DISABLED,
                 folder->path, above->file.path, 0);
            return;
        }
    }
}

static void check_cache(struct fix_search *fix)
{
    const struct loader *loader = fix->replay->inputs.loader;
    if (loader->musl)
        return;
    const char *listed = cache_find(&loader->cache, fix->error.name);
    bool refuses_defaults = fix->error.needer->library->flags_1 & DF_1_NODEFLIB;
    if (refuses_defaults && holder_in(fix, fix->baseline.link->default_path)) {
        note(fix, CLUE_NODEFLIB, fix->error.needer->file.path, NULL, 0);
        return;
    }
    if (listed && access(listed, F_OK))
        note(fix, CLUE_CACHE_OUTDATED, listed, loader->cache.file.path, 0);
    struct strings folders = cache_configured_folders(fix->replay->arena, loader->cache.file.path);
    vec_each (folder, &folders)
        if (holds(fix, *folder))
            note(fix, CLUE_CACHE_LACKS, *folder, loader->cache.file.path, 0);
}

static void check_environment(struct fix_search *fix)
{
    const struct link_inputs *inputs = &fix->replay->inputs;
    struct drops drops = path_origin_dropped(fix->replay, "LD_LIBRARY_PATH");
    vec_each (drop, &drops)
        if (holds(fix, drop->folder))
            note(fix, CLUE_SCRIPT_DROPPED, drop->folder, drop->script, drop->line);
    path_origin_unexported(fix->replay, fix->obstacle, "LD_LIBRARY_PATH");
    if (inputs->secure)
        note(fix, CLUE_SECURE_MODE, inputs->program, NULL, 0);
}

/* The length of "libx" in libx.so.1, and in libx-1.2.so. */
static size_t stem_length(const char *name)
{
    const char *suffix = strstr(name, ".so");
    size_t length = suffix ? (size_t)(suffix - name) : strlen(name), cut = length;
    while (cut && strchr("0123456789.", name[cut - 1]))
        cut--;
    return cut && cut < length && name[cut - 1] == '-' ? cut - 1 : length;
}

static void find_other_sonames(struct fix_search *fix)
{
    struct load_replay *replay = fix->replay;
    const char *name = path_base(fix->error.name);
    size_t stem = stem_length(name);
    struct found_file it;
    for (size_t i = 0; scan_at(&fix->scan, i, &it); i++) {
        if (strncmp(it.name, name, stem) != 0 || stem_length(it.name) != stem ||
            text_equal(it.name, name))
            continue;
        const struct library *library = file_cache_get(&replay->file_cache, it.path);
        struct copy copy =
            library_as_copy(replay->arena, library, it.path, replay->inputs.loader->abi);
        if (copy.flaw || strstr(it.path, "/stubs/"))
            continue;
        copy.detail = library->soname ? library->soname : it.name;
        copy.flaw = text_equal(copy.detail, name) ? FLAW_UNLINKED : FLAW_OTHER_SONAME;
        copy.place = it.place.reason;
        fix_search_list_copy(fix, copy);
    }
}

void missing_library_explain(struct fix_search *fix)
{
    if (!strchr(fix->error.name, '/')) {
        check_search(fix);
        check_inheritance(fix);
        check_cache(fix);
        check_environment(fix);
    }
    if (!fix_search_replace(fix, fix->error.provider))
        find_other_sonames(fix);
}
