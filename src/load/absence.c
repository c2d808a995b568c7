/* Collects a clue for each known way of missing a library. */
#include "load/absence.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ldso/search.h"
#include "load/fix/lineage.h"

enum { SEARCHED_LIMIT = 64 };

static void note(struct cure *cure, enum clue_kind kind, const char *subject, const char *detail,
                 int64_t amount)
{
    obstacle_note(cure->inquest->arena, cure->obstacle,
                  (struct clue){kind, subject, detail, amount});
}

static bool holds(struct cure *cure, const char *folder)
{
    const char *path = path_from(cure->inquest->arena, folder, cure->trouble.name);
    const struct library *library = shelf_get(&cure->inquest->shelf, path);
    return library->abi == cure->inquest->scene.loader->abi;
}

void absence_passed_over(struct arena *arena, struct link *link, const struct node *missing,
                         struct obstacle *obstacle)
{
    struct map seen = {0};
    struct search search = search_first(link, missing->parent, missing->name, missing->directory);
    vec_each (hit, &search.hits)
        if (map_mark(arena, &seen,
                     hit->library->identity ? hit->library->identity : hit->file.path))
            vec_add(arena, &obstacle->copies, hit->file);
}

static void add_searched(struct cure *cure, const char *folder)
{
    struct strings *searched = &cure->obstacle->searched;
    if (searched->count < SEARCHED_LIMIT && !strings_contain(searched, folder))
        vec_add(cure->inquest->arena, searched, folder);
}

static bool is_hwcaps_folder(const struct cure *cure, const char *folder)
{
    vec_each (name, &cure->inquest->scene.loader->subfolders)
        if (text_ends(folder, *name) && strlen(folder) > strlen(*name) &&
            folder[strlen(folder) - strlen(*name) - 1] == '/')
            return true;
    return false;
}

/* The paths that the real loader tried, if the exec was replayed under rtld-audit. It skips the
 * folders that it has already found to be absent. */
static void add_seen_search(struct cure *cure)
{
    vec_each (event, &cure->inquest->process->audit) {
        if (event->kind != AUDIT_SEARCH || !event->name || !strchr(event->name, '/') ||
            !text_equal(path_base(event->name), cure->trouble.name))
            continue;
        const char *folder = path_folder(cure->inquest->arena, event->name);
        if (!is_hwcaps_folder(cure, folder))
            add_searched(cure, folder);
    }
    cure->obstacle->search_seen = cure->obstacle->searched.count > 0;
}

static const char *piece_that_holds(struct cure *cure, const char *entry)
{
    struct strings pieces = survey_pieces(cure->inquest->arena, entry);
    vec_each (piece, &pieces)
        if (holds(cure, path_from(cure->inquest->arena, cure->inquest->scene.directory, *piece)))
            return *piece;
    return NULL;
}

static void check_absent_entry(struct cure *cure, const struct stop *stop,
                               const struct folder *folder)
{
    struct inquest *inquest = cure->inquest;
    const char *origin =
        stop->owner ? path_folder(inquest->arena, stop->owner->file.path) : inquest->scene.origin;
    const char *meant = survey_meaning(inquest, folder->entry, origin),
               *piece = piece_that_holds(cure, folder->entry);
    if (meant && holds(cure, meant))
        note(cure, CLUE_LITERAL_ENTRY, folder->entry, meant, stop->source);
    else if (piece)
        note(cure, CLUE_STRAY_ENTRY, folder->entry, piece, stop->source);
    else if (meant)
        note(cure, CLUE_IDLE_LITERAL, folder->entry, NULL, stop->source);
    else if (access(folder->path, F_OK) == 0)
        note(cure, CLUE_FILE_ENTRY, folder->entry, NULL, stop->source);
    else if (!strchr("/$", *folder->entry))
        note(cure, CLUE_RELATIVE_ENTRY, folder->entry, inquest->scene.directory, stop->source);
    else if (errno == ENOENT && stop->source != SOURCE_DEFAULT &&
             cure->obstacle->clues.count < SEARCHED_LIMIT)
        note(cure, CLUE_ABSENT_ENTRY, folder->path, stop->owner ? stop->owner->file.path : NULL,
             stop->source);
}

static void check_search(struct cure *cure)
{
    struct search search =
        search_all(cure->baseline.link, cure->trouble.needer, cure->trouble.name);
    add_seen_search(cure);
    vec_each (stop, &search.stops) {
        if (!stop->list)
            continue;
        vec_each (folder, &stop->list->folders) {
            if (folder->is_subfolder)
                continue;
            if (!cure->obstacle->search_seen)
                add_searched(cure, folder->path);
            if (!folder->exists)
                check_absent_entry(cure, stop, folder);
        }
    }
}

static const struct folder *holder_in(struct cure *cure, const struct folder_list *list)
{
    for (size_t i = 0; list && i < list->folders.count; i++)
        if (list->folders.at[i].exists && holds(cure, list->folders.at[i].path))
            return &list->folders.at[i];
    return NULL;
}

static void check_inheritance(struct cure *cure)
{
    struct link *link = cure->baseline.link;
    const struct node *needer = cure->trouble.needer;
    for (struct node *above = needer->parent; above; above = above->parent) {
        const struct folder *folder = holder_in(cure, search_own_list(link, above));
        if (folder && (above->library->runpath || needer->library->runpath)) {
            note(cure, above->library->runpath ? CLUE_NOT_INHERITED : CLUE_RPATH_DISABLED,
                 folder->path, above->file.path, 0);
            return;
        }
    }
}

static void check_cache(struct cure *cure)
{
    const struct loader *loader = cure->inquest->scene.loader;
    if (loader->musl)
        return;
    const char *listed = cache_find(&loader->cache, cure->trouble.name);
    bool refuses_defaults = cure->trouble.needer->library->flags_1 & DF_1_NODEFLIB;
    if (refuses_defaults && holder_in(cure, cure->baseline.link->default_path)) {
        note(cure, CLUE_NODEFLIB, cure->trouble.needer->file.path, NULL, 0);
        return;
    }
    if (listed && access(listed, F_OK))
        note(cure, CLUE_CACHE_OUTDATED, listed, loader->cache.file.path, 0);
    struct strings folders =
        cache_configured_folders(cure->inquest->arena, loader->cache.file.path);
    vec_each (folder, &folders)
        if (holds(cure, *folder))
            note(cure, CLUE_CACHE_LACKS, *folder, loader->cache.file.path, 0);
}

static void check_environment(struct cure *cure)
{
    const struct scene *scene = &cure->inquest->scene;
    struct drops drops = lineage_dropped(cure->inquest, "LD_LIBRARY_PATH");
    vec_each (drop, &drops)
        if (holds(cure, drop->folder))
            note(cure, CLUE_SCRIPT_DROPPED, drop->folder, drop->script, drop->line);
    lineage_unexported(cure->inquest, cure->obstacle, "LD_LIBRARY_PATH");
    if (scene->secure)
        note(cure, CLUE_SECURE_MODE, scene->program, NULL, 0);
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

static void find_other_sonames(struct cure *cure)
{
    struct inquest *inquest = cure->inquest;
    const char *name = path_base(cure->trouble.name);
    size_t stem = stem_length(name);
    struct sighting it;
    for (size_t i = 0; survey_at(&cure->survey, i, &it); i++) {
        if (strncmp(it.name, name, stem) != 0 || stem_length(it.name) != stem ||
            text_equal(it.name, name))
            continue;
        const struct library *library = shelf_get(&inquest->shelf, it.path);
        struct copy copy =
            library_as_copy(inquest->arena, library, it.path, inquest->scene.loader->abi);
        if (copy.flaw || strstr(it.path, "/stubs/"))
            continue;
        copy.detail = library->soname ? library->soname : it.name;
        copy.flaw = text_equal(copy.detail, name) ? FLAW_UNLINKED : FLAW_OTHER_SONAME;
        copy.place = it.place.reason;
        cure_list_copy(cure, copy);
    }
}

void absence_explain(struct cure *cure)
{
    if (!strchr(cure->trouble.name, '/')) {
        check_search(cure);
        check_inheritance(cure);
        check_cache(cure);
        check_environment(cure);
    }
    if (!cure_replace(cure, cure->trouble.provider))
        find_other_sonames(cure);
}
