/* Looks for the symbol in the loaded objects first, and on the disk only if they do not
 * explain it. */
#include "load/undefined_symbol.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "ldso/search.h"
#include "load/fix/plan.h"
#include "load/fix/safety.h"
#include "load/spelling.h"
#include "model/known_object.h"

enum { MOST_CLUES = 8, DEPENDENCY_LIMIT = 4, OPEN_BUDGET = 3000 };

static void note(struct fix_search *search, enum clue_kind kind, const char *subject)
{
    obstacle_note(search->replay->arena, search->obstacle, (struct clue){kind, subject, NULL, 0});
}

void undefined_symbol_spellings(struct load_replay *replay, const struct dso *dso,
                                struct obstacle *obstacle)
{
    GElf_Sym symbol;
    enum clue_kind kind;
    struct spelling wanted = spelling_of(replay->arena, obstacle->name);
    struct linkage linkage = linkage_open(file_cache_tables(&replay->files, dso->library));
    for (size_t i = linkage.first; i < linkage.end && obstacle->clues.count < MOST_CLUES; i++) {
        const char *name = linkage_export(&linkage, i, &symbol);
        const struct version *version =
            versions_at(&dso->library->versions, linkage_version(&linkage, i));
        if (name && spelling_differs(&wanted, name, &kind))
            obstacle_note(replay->arena, obstacle, (struct clue){kind, name, dso->file.path, 0});
        else if (obstacle->version && version && !version->file &&
                 text_equal(name, obstacle->name) && !text_equal(version->name, obstacle->version))
            obstacle_note(replay->arena, obstacle,
                          (struct clue){CLUE_OTHER_VERSION, version->name, dso->file.path, 0});
    }
}

static bool defines(struct fix_search *search, struct library *library)
{
    return binding_defines(&search->replay->files, library, search->link_error.name,
                           search->link_error.version);
}

static enum own_symbol holds_unexported(struct fix_search *search, const struct dso *dso)
{
    return linkage_own_symbol(file_cache_tables(&search->replay->files, dso->library)->binary,
                              search->link_error.name);
}

static bool exports_functions(struct fix_search *search, const struct dso *dso)
{
    GElf_Sym symbol;
    struct linkage linkage = linkage_open(file_cache_tables(&search->replay->files, dso->library));
    for (size_t i = linkage.first; i < linkage.end; i++)
        if (linkage_export(&linkage, i, &symbol) && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            return true;
    return false;
}

/* Returns whether the symbol itself is in the process. */
static bool find_in_process(struct fix_search *search)
{
    struct link_map *link = search->baseline.link;
    struct dso *needer = search->link_error.needer;
    if (needer != link->program && holds_unexported(search, link->program) == OWN_DEFINED) {
        note(search, CLUE_HOST_UNEXPORTED, link->program->file.path);
        return true;
    }
    vec_each (it, &link->dsos) {
        const struct dso *dso = *it;
        if (dso_is_sound(dso) && !dso->global && dso->group != needer->group &&
            defines(search, dso->library)) {
            note(search, CLUE_OPENED_LOCAL, dso->file.path);
            struct plan plan = plan_for_preload(search, (struct change){.back = dso->file.path});
            plan_adopt(search, &plan);
            return true;
        }
    }
    return false;
}

static bool is_runtime(const struct link_map *link, const struct dso *dso)
{
    return dso == link->interpreter ||
           known_object_is(dso->name, KNOWN_C_RUNTIME | KNOWN_LIBSTDCXX | KNOWN_LIBGCC);
}

static void note_dependencies(struct fix_search *search)
{
    struct arena *arena = search->replay->arena;
    size_t listed = 0;
    vec_each (need, &search->link_error.needer->needs) {
        if (!dso_is_sound(*need) || is_runtime(search->baseline.link, *need))
            continue;
        if (holds_unexported(search, *need) == OWN_DEFINED && !search->link_error.version)
            note(search, CLUE_HIDDEN, (*need)->file.path);
        if (!search->link_error.provider && listed++ < DEPENDENCY_LIMIT)
            obstacle_note(arena, search->obstacle,
                          (struct clue){CLUE_DEPENDENCY, (*need)->file.path,
                                        copy_source_words(arena, &(*need)->file), 0});
    }
}

/* Sanitizers intercept half of libc, and a library goes by its soname. */
static bool may_be_linked(const struct library *library, const char *path)
{
    const char *name = path_base(path);
    return !library->as_library.flaw && !known_object_is(name, KNOWN_SANITIZER) &&
           !strstr(path, "/stubs/") && (!library->soname || text_equal(library->soname, name));
}

struct provider {
    const char *path, *unsafe;
    struct plan plan;
};

/* Keeps the first provider, unless a safe one follows an unsafe one. True once it has a safe one.
 */
static bool consider_provider(struct fix_search *search, const char *path, struct provider *best)
{
    struct link_map *link = search->baseline.link;
    struct library *library = file_cache_get(&search->replay->files, path);
    if (library->arch != link->inputs.loader->arch || !may_be_linked(library, path) ||
        link_named(link, path_base(path)) || link_at(link, path) || !defines(search, library))
        return false;
    struct plan plan = plan_for_preload(search, (struct change){.back = path});
    const char *unsafe = plan.preload.variable
                             ? plan_unsafe(&plan)
                             : write_access_to_code(&search->replay->access, path);
    if (!best->path || !unsafe)
        *best = (struct provider){path, unsafe, plan};
    return !unsafe;
}

/* Other libraries often export copies of what the runtimes have, so those are asked first. */
static struct provider unlinked_provider(struct fix_search *search)
{
    struct provider best = {0};
    struct found_file it;
    for (const char *const *soname = known_runtime_sonames; *soname; soname++) {
        struct search lookup =
            search_first(search->baseline.link, search->link_error.needer, *soname, NULL);
        if (lookup.found && consider_provider(search, search_winner(&lookup)->file.path, &best))
            return best;
    }
    for (size_t i = 0; i < OPEN_BUDGET && scan_at(&search->scan, i, &it); i++) {
        if (clock_now_ns() > search->replay->deadline_ns + NS_PER_S)
            break;
        bool is_safe = consider_provider(search, it.path, &best);
        if (best.path == it.path)
            scan_keep(&search->scan, i);
        if (is_safe)
            break;
    }
    return best;
}

static bool offer_unlinked_provider(struct fix_search *search)
{
    struct provider provider = unlinked_provider(search);
    if (!provider.path)
        return false;
    note(search, CLUE_NOT_LINKED, provider.path);
    safety_note(search->replay, search->obstacle, provider.path, provider.unsafe);
    plan_adopt(search, &provider.plan);
    return true;
}

static void suspect_stripped_host(struct fix_search *search)
{
    const struct link_map *link = search->baseline.link;
    if (search->call != AT_START && !search->link_error.version &&
        holds_unexported(search, link->program) == OWN_UNKNOWN &&
        !exports_functions(search, link->program))
        note(search, CLUE_HOST_STRIPPED, link->program->file.path);
}

void undefined_symbol_explain(struct fix_search *search)
{
    struct obstacle *obstacle = search->obstacle;
    if (find_in_process(search))
        return;
    size_t before = obstacle->clues.count;
    struct dsos scope = link_scope(search->baseline.link, search->link_error.needer);
    vec_each (dso, &scope)
        if (*dso != search->link_error.needer)
            undefined_symbol_spellings(search->replay, *dso, obstacle);
    bool misspelt = obstacle->clues.count > before;
    if (fix_search_replace_provider(search))
        return;
    note_dependencies(search);
    if (misspelt || obstacle_clue(obstacle, CLUE_HIDDEN))
        return;
    if (!offer_unlinked_provider(search))
        suspect_stripped_host(search);
}
