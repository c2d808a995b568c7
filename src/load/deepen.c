/* Replays the load up to the obstacle, and hands it to the collector for its kind. */
#include "load/deepen.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "ldso/exec.h"
#include "ldso/room.h"
#include "load/absence.h"
#include "load/fix/lineage.h"
#include "load/nearmiss.h"

#define SURVEY_NS (3 * NS_PER_S / 2)

enum { USER_LIMIT = 3 };

static void note(struct cure *cure, enum clue_kind kind, const char *subject, int64_t amount)
{
    obstacle_note(cure->inquest->arena, cure->obstacle, (struct clue){kind, subject, NULL, amount});
}

static void explain_winner(struct cure *cure)
{
    const struct node *winner = cure->trouble.provider;
    struct obstacle *obstacle = cure->obstacle;
    if (!winner || !winner->library)
        return;
    obstacle->file = winner->file;
    obstacle->library = winner->name;
    if (winner->file.source == SOURCE_LIBRARY_PATH || winner->file.source == SOURCE_PRELOAD)
        lineage_explain(cure->inquest, obstacle, source_name(winner->file.source), winner->entry,
                        winner->file.path);
    else if (winner->file.owner)
        lineage_installation(cure->inquest, obstacle, winner->file.path);
    if (winner->entry && !*winner->entry)
        note(cure, CLUE_RELATIVE_ENTRY, "", winner->file.source);
    if (winner->parent && winner->index < cure->baseline.first)
        note(cure, CLUE_ALREADY_LOADED, winner->parent->file.path, 0);
    const char *soname = winner->library->soname;
    if (soname && !strchr(winner->name, '/') && strstr(winner->name, ".so.") &&
        !text_starts(soname, winner->name))
        note(cure, CLUE_FOREIGN_SONAME, soname, 0);
}

/* GLIBCXX_3.4.29 belongs with GLIBCXX_3.4.26, and not with CXXABI_1.3. */
static void explain_version(struct cure *cure)
{
    const char *wanted = cure->trouble.name, *newest = NULL;
    size_t family = strcspn(wanted, "0123456789"), users = 0;
    vec_each (it, &cure->trouble.provider->library->versions.defined)
        if (it->index > VER_NDX_GLOBAL && strcspn(it->name, "0123456789") == family &&
            strncmp(it->name, wanted, family) == 0 && (!newest || strverscmp(it->name, newest) > 0))
            newest = it->name;
    if (newest)
        note(cure, CLUE_NEWEST_VERSION, newest, 0);
    struct references references = binding_references(cure->baseline.link, cure->trouble.needer);
    vec_each (it, &references)
        if (it->version && text_equal(it->version->name, wanted) && users++ < USER_LIMIT)
            note(cure, CLUE_VERSION_USER, demangle(cure->inquest->arena, it->name), 0);
}

static void explain_libc(struct cure *cure)
{
    const struct loader *loader = cure->inquest->scene.loader;
    const struct node *libc = cure->trouble.provider;
    note(cure, CLUE_LOADER, loader->path, loader->release);
    note(cure, CLUE_RELEASE, libc->file.path, glibc_release(loader->shelf, libc->library));
}

static bool find_trouble(struct cure *cure)
{
    const struct obstacle *obstacle = cure->obstacle;
    struct link *link = cure->baseline.link;
    enum obstacle_kind kind = obstacle->kind;
    vec_each (it, &cure->baseline.troubles) {
        if (it->kind == kind && it->needer && text_equal(it->name, obstacle->name) &&
            text_equal(it->needer->file.path, obstacle_needer(obstacle))) {
            cure->trouble = *it;
            return true;
        }
    }
    /* The loader missed a symbol that the model finds, so only its name is known. */
    cure->trouble = (struct trouble){
        kind, obstacle->name, obstacle->version, link_at(link, obstacle_needer(obstacle)),
        NULL, false};
    return kind == OBSTACLE_SYMBOL && cure->trouble.needer;
}

/* A preload that is left over from a profiler or a module breaks every program. */
static void explain_preload(struct cure *cure)
{
    const struct node *node = cure->trouble.needer;
    while (node && !node_is_preloaded(node))
        node = node->root == node ? NULL : node->parent;
    if (!node)
        return;
    note(cure, CLUE_PRELOADED, node->file.path, node->file.source);
    if (!cure->obstacle->changes.count && node->file.source == SOURCE_PRELOAD)
        cure_preload(cure, (struct change){.removed = node->entry});
}

static void explain_trouble(struct cure *cure)
{
    enum obstacle_kind kind = cure->trouble.kind;
    cure->survey = survey_for_library(cure->inquest, cure->baseline.link, cure->trouble.needer);
    if (kind == OBSTACLE_VERSION)
        explain_version(cure);
    if (kind == OBSTACLE_LIBC)
        explain_libc(cure);
    if (kind == OBSTACLE_LIBRARY)
        absence_explain(cure);
    else if (kind == OBSTACLE_SYMBOL)
        nearmiss_explain(cure);
    else
        cure_replace(cure, cure->trouble.provider);
    explain_winner(cure);
    explain_preload(cure);
    if (cure->survey.cut_short && !obstacle_cure(cure->obstacle))
        note(cure, CLUE_SEARCH_CUT_SHORT, NULL, 0);
}

static bool offer_interpreter(struct inquest *inquest, struct obstacle *obstacle,
                              struct sighting it)
{
    struct arena *arena = inquest->arena;
    if (access(it.path, X_OK) || exec_follow(inquest, it.path).obstacle.kind)
        return false;
    vec_add(arena, &obstacle->copies, {.path = it.path, .place = it.place.reason, .fits = true});
    if (it.place.module)
        obstacle_note(arena, obstacle,
                      (struct clue){CLUE_OFFERED_BY_MODULE, it.place.folder, it.place.module, 0});
    if (obstacle_clue(obstacle, CLUE_ENV_SEARCH) && !strchr(it.path, ':'))
        lineage_change(inquest, obstacle,
                       (struct change){.variable = "PATH", .back = path_folder(arena, it.path)});
    return true;
}

static void find_interpreter(struct inquest *inquest, struct obstacle *obstacle)
{
    if (!obstacle->name || !obstacle->file.flaw || obstacle_clue(obstacle, CLUE_CARRIAGE_RETURN) ||
        obstacle_clue(obstacle, CLUE_BLANK_IN_SHEBANG) || strpbrk(obstacle->name, " \t"))
        return;
    const char *name = path_base(obstacle->name), *on_path = exec_search(inquest, name, NULL);
    /* An environment that was moved still has its own interpreter, which no other can replace. */
    const char *beside =
        path_from(inquest->arena, path_folder(inquest->arena, obstacle_needer(obstacle)), name);
    if (!obstacle_clue(obstacle, CLUE_ELF_INTERPRETER) &&
        offer_interpreter(inquest, obstacle,
                          (struct sighting){beside, name, {.reason = "beside the script"}}))
        return;
    if (on_path && offer_interpreter(inquest, obstacle,
                                     (struct sighting){on_path, name, {.reason = "on PATH"}}))
        return;
    struct survey survey = survey_for_program(inquest, name, obstacle_needer(obstacle));
    struct sighting it;
    for (size_t i = 0; !obstacle_clue(obstacle, CLUE_SYSTEM_LOADER) && survey_at(&survey, i, &it);
         i++)
        if (text_equal(it.name, name) && offer_interpreter(inquest, obstacle, it))
            return;
    /* python is gone from many systems that have python3. */
    const char *numbered = exec_search(inquest, arena_printf(inquest->arena, "%s3", name), NULL);
    if (numbered)
        vec_add(inquest->arena, &obstacle->copies, {.path = numbered, .place = "on PATH"});
}

void deepen_obstacle(struct inquest *inquest, struct obstacle *obstacle, int call)
{
    inquest->deadline_ns = clock_now_ns() + SURVEY_NS;
    if (obstacle->kind == OBSTACLE_INTERPRETER)
        find_interpreter(inquest, obstacle);
    if (obstacle->occasion == OCCASION_EXEC || obstacle->occasion == OCCASION_CHILD_EXEC ||
        obstacle->occasion == OCCASION_DLSYM || obstacle->kind == OBSTACLE_SIZE)
        return;
    struct cure cure = {.inquest = inquest,
                        .obstacle = obstacle,
                        .call = call,
                        .baseline = inquest_replay(inquest, &inquest->scene, call)};
    if (obstacle->kind == OBSTACLE_STATIC_TLS)
        room_explain_tls(inquest, &cure.baseline, obstacle);
    else if (obstacle->kind == OBSTACLE_EXECUTABLE_STACK)
        room_explain_stack(inquest, &cure.baseline, obstacle);
    else if (find_trouble(&cure))
        explain_trouble(&cure);
}
