/* A candidate is pinned in place of the library, and the whole load is replayed. If nothing then
 * counts against it, changes of environment are replayed until one has the same effect. */
#include "load/fix/cure.h"

#include <string.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/lineage.h"

enum { COPY_LIMIT = 8, ROUND_LIMIT = 8, RIVAL_LIMIT = 3 };
/* The survey may use up its time before the first trial. */
#define TRIAL_GRACE_NS (2 * NS_PER_S)

static bool has_time(const struct cure *cure)
{
    return clock_now_ns() < cure->inquest->deadline_ns + TRIAL_GRACE_NS;
}

static struct replay replay_with(struct cure *cure, const struct pins *pins)
{
    struct scene scene = cure->inquest->scene;
    scene.pins = *pins;
    return inquest_replay(cure->inquest, &scene, cure->call);
}

static struct copy copy_of(struct cure *cure, const struct sighting *sighting)
{
    struct inquest *inquest = cure->inquest;
    const struct library *library = shelf_get(&inquest->shelf, sighting->path);
    struct copy copy =
        library_as_copy(inquest->arena, library, sighting->path, inquest->scene.loader->abi);
    copy.place = sighting->place.reason;
    if (library->opaque)
        copy.flaw = FLAW_UNREADABLE;
    if (!copy.flaw && strstr(sighting->path, "/stubs/"))
        copy.flaw = FLAW_STUB;
    /* One soname linked to another is no cure. A development link, libx.so, has no number. */
    if (!copy.flaw && library->soname && !text_starts(library->soname, sighting->name) &&
        strstr(sighting->name, ".so.")) {
        copy.flaw = FLAW_OTHER_SONAME;
        copy.detail = library->soname;
    }
    return copy;
}

void cure_list_copy(struct cure *cure, struct copy copy)
{
    struct shelf *shelf = &cure->inquest->shelf;
    struct copies *copies = &cure->obstacle->copies;
    vec_each (known, copies) {
        if (shelf_get(shelf, known->path) == shelf_get(shelf, copy.path))
            return;
    }
    /* Files for other CPUs are everywhere, and matter only where the loader's search met them. */
    bool foreign = copy.flaw == FLAW_OTHER_CLASS || copy.flaw == FLAW_OTHER_CPU;
    if (copy.fits ||
        (copies->count < COPY_LIMIT && !(foreign && cure->trouble.kind != OBSTACLE_LIBRARY)))
        vec_add(cure->inquest->arena, copies, copy);
}

static bool is_pinned(const struct pins *pins, const struct node *node)
{
    vec_each (pin, pins)
        if (node && text_equal(node->file.path, pin->path))
            return true;
    return false;
}

static bool is_original(const struct cure *cure, const struct trouble *trouble)
{
    return trouble->kind == cure->trouble.kind && text_equal(trouble->name, cure->trouble.name);
}

static bool needs_pinned(const struct pins *pins, const struct node *node)
{
    vec_each (need, &node->needs)
        if (is_pinned(pins, *need))
            return true;
    return false;
}

static bool counts_against(const struct cure *cure, const struct pins *pins,
                           const struct trouble *it)
{
    if (is_original(cure, it) || is_pinned(pins, it->provider))
        return true;
    if (it->kind == OBSTACLE_LIBRARY ||
        troubles_named(&cure->baseline.troubles, it->kind, it->name))
        return false;
    if (it->kind != OBSTACLE_SYMBOL || it->provider)
        return is_pinned(pins, it->needer) && !it->deferred;
    /* A plug-in without its host has symbols that no library defines. */
    if (cure->inquest->scene.hostless)
        return false;
    return is_pinned(pins, it->needer) ? !it->deferred
                                       : it->needer && needs_pinned(pins, it->needer);
}

static const struct trouble *objection(const struct cure *cure, const struct pins *pins,
                                       const struct replay *replay)
{
    vec_each (trouble, &replay->troubles)
        if (counts_against(cure, pins, trouble))
            return trouble;
    return NULL;
}

/* Pins a library that is missing besides, preferring the folder of the first pin. */
static bool pin_another(struct cure *cure, struct pins *pins, const char *name)
{
    struct arena *arena = cure->inquest->arena;
    const char *beside = path_from(arena, path_folder(arena, pins->at->path), name);
    struct sighting it = {.path = beside, .name = name};
    bool found = !copy_of(cure, &it).flaw, doubtful = cure->doubtful;
    for (size_t i = 0, rivals = 0;
         !found && rivals < RIVAL_LIMIT && survey_at(&cure->survey, i, &it); i++) {
        if (!text_equal(it.name, name) || copy_of(cure, &it).flaw)
            continue;
        vec_add(arena, pins, {name, it.path});
        struct replay trial = replay_with(cure, pins);
        found = !objection(cure, pins, &trial);
        cure->doubtful |= !found;
        pins->count--;
        rivals++;
    }
    if (found)
        vec_add(arena, pins, {name, it.path});
    cure->doubtful = found ? doubtful : cure->doubtful;
    return found;
}

/* One fix should cover every missing library, those that the candidate needs included. */
static struct replay complete(struct cure *cure, struct pins *pins)
{
    struct map tried = {0};
    struct replay trial = replay_with(cure, pins);
    for (int round = 0; round < ROUND_LIMIT; round++) {
        bool added = false;
        vec_each (it, &trial.troubles)
            if (it->kind == OBSTACLE_LIBRARY && !it->deferred && !strchr(it->name, '/') &&
                has_time(cure) && map_mark(cure->inquest->arena, &tried, it->name))
                added |= pin_another(cure, pins, it->name);
        if (!added)
            break;
        trial = replay_with(cure, pins);
    }
    return trial;
}

/* The folders of the pins from `first` on, or NULL. */
static const char *folders_of(struct arena *arena, const struct pins *pins, size_t first)
{
    struct strings folders = {0};
    struct map seen = {0};
    for (size_t i = first; i < pins->count; i++) {
        const char *folder = path_folder(arena, pins->at[i].path);
        if (map_mark(arena, &seen, folder))
            vec_add(arena, &folders, folder);
    }
    return folders.count ? strings_join(arena, &folders, ":") : NULL;
}

struct plan {
    struct change path, preload;
};

static bool is_change(const struct change *change)
{
    return change->front || change->back || change->removed;
}

static bool try_plan(struct cure *cure, struct plan plan, size_t tolerated)
{
    struct inquest *inquest = cure->inquest;
    struct scene scene = inquest->scene;
    if (scene.path_is_argument && is_change(&plan.path))
        return false;
    plan.path.variable = "LD_LIBRARY_PATH";
    plan.preload.variable = "LD_PRELOAD";
    scene.library_path = lineage_edit(inquest->arena, scene.library_path, &plan.path);
    scene.preload = lineage_edit(inquest->arena, scene.preload, &plan.preload);
    struct replay trial = inquest_replay(inquest, &scene, cure->call);
    if (trial.troubles.count > tolerated ||
        troubles_named(&trial.troubles, cure->trouble.kind, cure->trouble.name))
        return false;
    if (is_change(&plan.path))
        lineage_change(inquest, cure->obstacle, plan.path);
    if (is_change(&plan.preload))
        lineage_change(inquest, cure->obstacle, plan.preload);
    return true;
}

/* The gentlest change first: take the wrong entry out, add at the end, add in front, preload. */
static void find_plan(struct cure *cure, const struct node *old, const struct pins *pins,
                      size_t tolerated)
{
    const char *all = folders_of(cure->inquest->arena, pins, 0);
    const char *rest = folders_of(cure->inquest->arena, pins, 1);
    const struct clue *literal = obstacle_clue(cure->obstacle, CLUE_LITERAL_ENTRY);
    literal = literal ? literal : obstacle_clue(cure->obstacle, CLUE_STRAY_ENTRY);
    const char *wrong = old->file.source == SOURCE_LIBRARY_PATH ? old->entry : NULL;
    const char *preloaded = old->file.source == SOURCE_PRELOAD ? old->entry : NULL;
    const char *useless =
        literal && literal->amount == SOURCE_LIBRARY_PATH ? literal->subject : NULL;
    const struct plan plans[] = {
        {.path = {.removed = wrong, .back = rest}, .preload.removed = preloaded},
        {.path = {.removed = useless, .back = all}, .preload.removed = preloaded},
        {.path = {.front = all}, .preload.removed = preloaded},
        {.path = {.removed = wrong, .front = all}},
        {.path = {.back = rest}, .preload = {.removed = preloaded, .front = pins->at->path}},
    };
    for (size_t i = wrong || preloaded ? 0 : 1; i < COUNT_OF(plans); i++)
        if (try_plan(cure, plans[i], tolerated))
            return;
}

static void record_leftovers(struct cure *cure, const struct replay *trial)
{
    vec_each (it, &trial->troubles)
        if (it->kind == OBSTACLE_LIBRARY && !it->deferred)
            obstacle_note(cure->inquest->arena, cure->obstacle,
                          (struct clue){CLUE_STILL_MISSING, it->name, NULL, 0});
}

static bool judge(struct cure *cure, const struct node *old, const struct sighting *sighting)
{
    struct arena *arena = cure->inquest->arena;
    struct copy copy = copy_of(cure, sighting);
    struct pins pins = {0};
    vec_add(arena, &pins, {old->name, copy.path});
    cure->doubtful = false;
    struct replay trial = copy.flaw ? (struct replay){0} : complete(cure, &pins);
    const struct trouble *against = objection(cure, &pins, &trial);
    if (against) {
        copy.flaw = is_pinned(&pins, against->needer) ? FLAW_NEEDS : FLAW_LACKS;
        copy.detail = against->kind == OBSTACLE_LIBC ? "the loader's private interface"
                                                     : demangle(arena, against->name);
    }
    if (!copy.flaw && cure->doubtful && cure->strict)
        return false;
    copy.fits = !copy.flaw;
    cure_list_copy(cure, copy);
    if (!copy.fits)
        return false;
    if (sighting->place.module)
        obstacle_note(arena, cure->obstacle,
                      (struct clue){CLUE_OFFERED_BY_MODULE, sighting->place.folder,
                                    sighting->place.module, 0});
    record_leftovers(cure, &trial);
    find_plan(cure, old, &pins, trial.troubles.count);
    return true;
}

/* Each file is judged once, and the one in use not at all. */
static bool is_new(struct cure *cure, struct map *seen, const struct node *old, const char *path)
{
    const struct library *library = shelf_get(&cure->inquest->shelf, path);
    return library != old->library && has_time(cure) &&
           map_mark(cure->inquest->arena, seen, library->identity ? library->identity : path);
}

static bool replace(struct cure *cure, const struct node *node, bool strict)
{
    struct map seen = {0};
    struct sighting it;
    cure->strict = strict;
    for (size_t i = 0; survey_at(&cure->survey, i, &it); i++)
        if (text_equal(it.name, path_base(node->name)) && is_new(cure, &seen, node, it.path) &&
            judge(cure, node, &it))
            return true;
    return false;
}

/* When two libraries are missing and a symbol too, either candidate may be the one that lacks it.
 * A copy that works with the other's is therefore preferred to one that is merely not refuted. */
bool cure_replace(struct cure *cure, const struct node *node)
{
    cure->survey.wanted = path_base(node->name);
    return replace(cure, node, true) || replace(cure, node, false);
}

static const struct node *loaded_as(const struct link *link, const char *name)
{
    const struct node *node = link_named(link, name);
    return node && node->parent && node != link->interpreter ? node : NULL;
}

bool cure_replace_provider(struct cure *cure)
{
    struct shelf *shelf = &cure->inquest->shelf;
    struct map seen = {0};
    struct sighting it;
    for (size_t i = 0; survey_at(&cure->survey, i, &it); i++) {
        const struct node *old = loaded_as(cure->baseline.link, it.name);
        if (!old || !is_new(cure, &seen, old, it.path) ||
            !binding_defines(shelf, shelf_get(shelf, it.path), cure->trouble.name,
                             cure->trouble.version) ||
            !judge(cure, old, &it))
            continue;
        cure->trouble.provider = (struct node *)old;
        return true;
    }
    return false;
}

void cure_preload(struct cure *cure, struct change change)
{
    size_t others = cure->baseline.troubles.count;
    try_plan(cure, (struct plan){.preload = change}, others ? others - 1 : 0);
}
