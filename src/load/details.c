/* Replays the load up to the obstacle, and hands it to the collector for its kind. */
#include "load/details.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/root_file.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/path_origin.h"
#include "load/fix/places.h"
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

static void explain_winner(struct fix_search *search)
{
    const struct dso *winner = search->link_error.provider;
    struct obstacle *obstacle = search->obstacle;
    if (!winner || !winner->library)
        return;
    obstacle->file = winner->file;
    obstacle->library = winner->name;
    if (winner->file.source == SOURCE_LIBRARY_PATH || winner->file.source == SOURCE_PRELOAD)
        path_origin_explain(search->replay, obstacle, source_name(winner->file.source),
                            winner->entry, winner->file.path);
    else if (winner->file.owner)
        path_origin_installation(search->replay, obstacle, winner->file.path);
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
    if (!search->obstacle->changes.count && dso->file.source == SOURCE_PRELOAD)
        fix_search_preload(search, (struct change){.removed = dso->entry});
}

static void explain_link_error(struct fix_search *search)
{
    enum obstacle_kind kind = search->link_error.kind;
    search->scan =
        places_for_library(search->replay, search->baseline.link, search->link_error.needer);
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
    explain_winner(search);
    explain_preload(search);
    if (search->scan.cut_short && !obstacle_fitting_copy(search->obstacle))
        note(search, CLUE_SEARCH_CUT_SHORT, NULL, 0);
}

static bool offer_interpreter(struct load_replay *replay, struct obstacle *obstacle,
                              struct found_file it)
{
    struct arena *arena = replay->arena;
    if (root_access(replay->files.root, it.path, X_OK) ||
        load_replay_exec(replay, it.path).obstacle.kind)
        return false;
    vec_add(arena, &obstacle->copies, {.path = it.path, .place = it.place.reason, .fits = true});
    if (it.place.module)
        obstacle_note(arena, obstacle,
                      (struct clue){CLUE_OFFERED_BY_MODULE, it.place.folder, it.place.module, 0});
    if (obstacle_clue(obstacle, CLUE_ENV_SEARCH) && !strchr(it.path, ':'))
        path_origin_change(
            replay, obstacle,
            (struct change){.variable = "PATH", .back = path_folder(arena, it.path)});
    return true;
}

static void find_interpreter(struct load_replay *replay, struct obstacle *obstacle)
{
    if (!obstacle->name || !obstacle->file.flaw || obstacle_clue(obstacle, CLUE_CARRIAGE_RETURN) ||
        obstacle_clue(obstacle, CLUE_BLANK_IN_SHEBANG) || strpbrk(obstacle->name, " \t"))
        return;
    const char *name = path_base(obstacle->name), *on_path = load_replay_which(replay, name, NULL);
    /* An environment that was moved still has its own interpreter, which no other can replace. */
    const char *beside =
        path_from(replay->arena, path_folder(replay->arena, obstacle_needer(obstacle)), name);
    if (!obstacle_clue(obstacle, CLUE_ELF_INTERPRETER) &&
        offer_interpreter(replay, obstacle,
                          (struct found_file){beside, name, {.reason = "beside the script"}}))
        return;
    if (on_path && offer_interpreter(replay, obstacle,
                                     (struct found_file){on_path, name, {.reason = "on PATH"}}))
        return;
    struct scan scan = places_for_program(replay, name, obstacle_needer(obstacle));
    struct found_file it;
    for (size_t i = 0; !obstacle_clue(obstacle, CLUE_SYSTEM_LOADER) && scan_at(&scan, i, &it); i++)
        if (text_equal(it.name, name) && offer_interpreter(replay, obstacle, it))
            return;
    /* python is gone from many systems that have python3. */
    const char *numbered =
        load_replay_which(replay, arena_printf(replay->arena, "%s3", name), NULL);
    if (numbered)
        vec_add(replay->arena, &obstacle->copies, {.path = numbered, .place = "on PATH"});
}

void details_collect(struct load_replay *replay, struct obstacle *obstacle, int call)
{
    replay->deadline_ns = clock_now_ns() + SCAN_NS;
    if (obstacle->kind == OBSTACLE_INTERPRETER)
        find_interpreter(replay, obstacle);
    if (obstacle->occasion == OCCASION_EXEC || obstacle->occasion == OCCASION_CHILD_EXEC ||
        obstacle->occasion == OCCASION_DLSYM || obstacle->kind == OBSTACLE_SIZE)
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
