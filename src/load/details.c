/* Replays the load up to the obstacle, and hands it to the collector for its kind. */
#include "load/details.h"

#include <string.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/path_origin.h"
#include "load/fix/places.h"
#include "load/fix/plan.h"
#include "load/fix/safety.h"
#include "load/fix/scan_claim.h"
#include "load/missing_interpreter.h"
#include "load/missing_library.h"
#include "load/tunables.h"
#include "load/undefined_symbol.h"

#define SCAN_NS (3 * NS_PER_S / 2)

enum { USER_LIMIT = 3 };

static void note(struct fix_search *search, enum clue_kind kind, const char *subject,
                 int64_t amount)
{
    obstacle_note(search->replay->arena, search->obstacle,
                  (struct clue){kind, subject, NULL, amount});
}

void details_explain_source(struct load_replay *replay, struct obstacle *obstacle,
                            const struct dso *winner)
{
    if (winner->file.source == SOURCE_LIBRARY_PATH || winner->file.source == SOURCE_PRELOAD)
        path_origin_explain(replay, obstacle, source_name(winner->file.source), winner->entry,
                            winner->file.path);
    else if (winner->file.owner)
        path_origin_installation(replay, obstacle, winner->file.path);
}

static void explain_winner(struct fix_search *search)
{
    const struct dso *winner = search->link_error.provider;
    struct obstacle *obstacle = search->obstacle;
    if (!winner || !winner->library)
        return;
    obstacle->file = winner->file;
    obstacle->library = winner->name;
    details_explain_source(search->replay, obstacle, winner);
    if (winner->entry && !*winner->entry)
        note(search, CLUE_RELATIVE_ENTRY, "", winner->file.source);
    if (winner->parent && winner->index < search->baseline.first)
        note(search, CLUE_ALREADY_LOADED, winner->parent->file.path, 0);
    const char *soname = winner->library->soname;
    if (soname && !strchr(winner->name, '/') && strstr(winner->name, ".so.") &&
        !text_starts(soname, winner->name))
        note(search, CLUE_FOREIGN_SONAME, soname, 0);
}

/* GLIBCXX_3.4.29 belongs with GLIBCXX_3.4.26, and not with CXXABI_1.3. */
static void explain_version(struct fix_search *search)
{
    const char *wanted = search->link_error.name, *newest = NULL;
    size_t stem = strcspn(wanted, "0123456789"), users = 0;
    vec_each (it, &search->link_error.provider->library->versions.defined)
        if (it->index > VER_NDX_GLOBAL && strcspn(it->name, "0123456789") == stem &&
            strncmp(it->name, wanted, stem) == 0 && (!newest || strverscmp(it->name, newest) > 0))
            newest = it->name;
    if (newest)
        note(search, CLUE_NEWEST_VERSION, newest, 0);
    struct references references =
        binding_references(search->baseline.link, search->link_error.needer);
    vec_each (it, &references)
        if (it->version && text_equal(it->version->name, wanted) && users++ < USER_LIMIT)
            note(search, CLUE_VERSION_USER, demangle(search->replay->arena, it->name), 0);
}

static void explain_libc(struct fix_search *search)
{
    const struct loader *loader = search->replay->inputs.loader;
    const struct dso *libc = search->link_error.provider;
    note(search, CLUE_LOADER, loader->path, loader->release);
    note(search, CLUE_RELEASE, libc->file.path, glibc_release(loader->files, libc->library));
}

static bool find_link_error(struct fix_search *search)
{
    const struct obstacle *obstacle = search->obstacle;
    struct link_map *link = search->baseline.link;
    enum obstacle_kind kind = obstacle->kind;
    vec_each (it, &search->baseline.errors) {
        if (it->kind == kind && it->needer && text_equal(it->name, obstacle->name) &&
            text_equal(it->needer->file.path, obstacle_needer(obstacle))) {
            search->link_error = *it;
            return true;
        }
    }
    /* The loader missed a symbol that the model finds, so only its name is known. */
    search->link_error = (struct link_error){
        kind, obstacle->name, obstacle->version, link_at(link, obstacle_needer(obstacle)),
        NULL, false};
    return kind == OBSTACLE_SYMBOL && search->link_error.needer;
}

/* A preload that is left over from a profiler or a module breaks every program. */
static void explain_preload(struct fix_search *search)
{
    const struct dso *dso = search->link_error.needer;
    while (dso && !dso_is_preloaded(dso))
        dso = dso->group == dso ? NULL : dso->parent;
    if (!dso)
        return;
    note(search, CLUE_PRELOADED, dso->file.path, dso->file.source);
    if (search->obstacle->changes.count || dso->file.source != SOURCE_PRELOAD)
        return;
    struct plan plan = plan_for_preload(search, (struct change){.removed = dso->entry});
    plan_adopt(search, &plan);
}

/* One fix covers every missing library, so all of the errors decide which files matter. */
static const char *purpose_of(const struct fix_search *search)
{
    struct arena *arena = search->replay->arena;
    const struct link_error *error = &search->link_error;
    struct strings words = {0};
    vec_add(arena, &words, error->name);
    vec_add(arena, &words, error->version ? error->version : "");
    vec_each (it, &search->baseline.errors)
        if (it->name)
            vec_add(arena, &words, it->name);
    vec_each (dso, &search->baseline.link->dsos)
        if ((*dso)->file.path)
            vec_add(arena, &words, (*dso)->file.path);
    return strings_join(arena, &words, "\n");
}

static void explain_link_error(struct fix_search *search)
{
    enum obstacle_kind kind = search->link_error.kind;
    search->scan =
        places_for_library(search->replay, search->baseline.link, search->link_error.needer);
    scan_claim_take(&search->scan, purpose_of(search));
    if (kind == OBSTACLE_VERSION)
        explain_version(search);
    if (kind == OBSTACLE_LIBC)
        explain_libc(search);
    if (kind == OBSTACLE_LIBRARY)
        missing_library_explain(search);
    else if (kind == OBSTACLE_SYMBOL)
        undefined_symbol_explain(search);
    else
        fix_search_replace(search, search->link_error.provider);
    scan_claim_settle(&search->scan);
    explain_winner(search);
    explain_preload(search);
    if (search->scan.cut_short && !obstacle_fitting_copy(search->obstacle))
        note(search, CLUE_SEARCH_CUT_SHORT, NULL, 0);
}

static void collect(struct load_replay *replay, struct obstacle *obstacle, int call)
{
    if (obstacle->kind == OBSTACLE_INTERPRETER)
        missing_interpreter_explain(replay, obstacle);
    if (obstacle->occasion == OCCASION_EXEC || obstacle->occasion == OCCASION_CHILD_EXEC ||
        obstacle->occasion == OCCASION_DLSYM || obstacle->kind == OBSTACLE_SIZE ||
        obstacle->kind == OBSTACLE_REFUSAL)
        return;
    struct fix_search search = {.replay = replay,
                                .obstacle = obstacle,
                                .call = call,
                                .baseline = load_replay_up_to(replay, &replay->inputs, call)};
    if (obstacle->kind == OBSTACLE_STATIC_TLS)
        tunables_explain_tls(replay, search.baseline.link, obstacle);
    else if (obstacle->kind == OBSTACLE_EXECUTABLE_STACK)
        tunables_explain_stack(replay, search.baseline.link, obstacle);
    else if (find_link_error(&search))
        explain_link_error(&search);
}

void details_collect(struct load_replay *replay, struct obstacle *obstacle, int call)
{
    replay->deadline_ns = clock_now_ns() + SCAN_NS;
    collect(replay, obstacle, call);
    safety_note_files(replay, obstacle);
}
