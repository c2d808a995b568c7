/* A candidate is pinned in place of the library, and the whole load is replayed. If nothing then
 * counts against it, changes of environment are replayed until one has the same effect. */
#include "load/fix/fix_search.h"

#include <string.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/path_origin.h"

enum { COPY_LIMIT = 8, ROUND_LIMIT = 8, RIVAL_LIMIT = 3 };
/* The survey may use up its time before the first trial. */
#define TRIAL_GRACE_NS (2 * NS_PER_S)

static bool has_time(const struct fix_search *fix)
{
    return clock_now_ns() < fix->replay->deadline_ns + TRIAL_GRACE_NS;
}

static struct replay_result replay_with(struct fix_search *fix, const struct pins *pins)
{
    struct link_inputs inputs = fix->replay->inputs;
    inputs.pins = *pins;
    return load_replay_with(fix->replay, &inputs, fix->call);
}

static struct copy copy_of(struct fix_search *fix, const struct found_file *found)
{
    struct load_replay *replay = fix->replay;
    const struct library *library = file_cache_get(&replay->file_cache, found->path);
    struct copy copy =
        library_as_copy(replay->arena, library, found->path, replay->inputs.loader->abi);
    copy.place = found->place.reason;
    if (library->opaque)
        copy.flaw = FLAW_UNREADABLE;
    if (!copy.flaw && strstr(found->path, "/stubs/"))
        copy.flaw = FLAW_STUB;
    /* One soname linked to another is no cure. A development link, libx.so, has no number. */
    if (!copy.flaw && library->soname && !text_starts(library->soname, found->name) &&
        strstr(found->name, ".so.")) {
        copy.flaw = FLAW_OTHER_SONAME;
        copy.detail = library->soname;
    }
    return copy;
}

void fix_search_list_copy(struct fix_search *fix, struct copy copy)
{
    struct file_cache *file_cache = &fix->replay->file_cache;
    struct copies *copies = &fix->obstacle->copies;
    vec_each (known, copies) {
        if (file_cache_get(file_cache, known->path) == file_cache_get(file_cache, copy.path))
            return;
    }
    /* Files for other CPUs are everywhere, and matter only where the loader's search met them. */
    bool foreign = copy.flaw == FLAW_OTHER_CLASS || copy.flaw == FLAW_OTHER_CPU;
    if (copy.fits ||
        (copies->count < COPY_LIMIT && !(foreign && fix->error.kind != OBSTACLE_LIBRARY)))
        vec_add(fix->replay->arena, copies, copy);
}

static bool is_pinned(const struct pins *pins, const struct node *node)
{
    vec_each (pin, pins)
        if (node && text_equal(node->file.path, pin->path))
            return true;
    return false;
}

static bool is_original(const struct fix_search *fix, const struct link_error *error)
{
    return error->kind == fix->error.kind && text_equal(error->name, fix->error.name);
}

static bool needs_pinned(const struct pins *pins, const struct node *node)
{
    vec_each (need, &node->needs)
        if (is_pinned(pins, *need))
            return true;
    return false;
}

static bool counts_against(const struct fix_search *fix, const struct pins *pins,
                           const struct link_error *it)
{
    if (is_original(fix, it) || is_pinned(pins, it->provider))
        return true;
    if (it->kind == OBSTACLE_LIBRARY ||
        link_errors_named(&fix->baseline.errors, it->kind, it->name))
        return false;
    if (it->kind != OBSTACLE_SYMBOL || it->provider)
        return is_pinned(pins, it->needer) && !it->deferred;
    /* A plug-in without its host has symbols that no library defines. */
    if (fix->replay->inputs.hostless)
        return false;
    return is_pinned(pins, it->needer) ? !it->deferred
                                       : it->needer && needs_pinned(pins, it->needer);
}

static const struct link_error *objection(const struct fix_search *fix, const struct pins *pins,
                                          const struct replay_result *result)
{
    vec_each (error, &result->errors)
        if (counts_against(fix, pins, error))
            return error;
    return NULL;
}

/* Pins a library that is missing besides, preferring the folder of the first pin. */
static bool pin_another(struct fix_search *fix, struct pins *pins, const char *name)
{
    struct arena *arena = fix->replay->arena;
    const char *beside = path_from(arena, path_folder(arena, pins->at->path), name);
    struct found_file it = {.path = beside, .name = name};
    bool found = !copy_of(fix, &it).flaw, doubtful = fix->doubtful;
    for (size_t i = 0, rivals = 0; !found && rivals < RIVAL_LIMIT && scan_at(&fix->scan, i, &it);
         i++) {
        if (!text_equal(it.name, name) || copy_of(fix, &it).flaw)
            continue;
        vec_add(arena, pins, {name, it.path});
        struct replay_result trial = replay_with(fix, pins);
        found = !objection(fix, pins, &trial);
        fix->doubtful |= !found;
        pins->count--;
        rivals++;
    }
    if (found)
        vec_add(arena, pins, {name, it.path});
    fix->doubtful = found ? doubtful : fix->doubtful;
    return found;
}

/* One fix should cover every missing library, those that the candidate needs included. */
static struct replay_result complete(struct fix_search *fix, struct pins *pins)
{
    struct map tried = {0};
    struct replay_result trial = replay_with(fix, pins);
    for (int round = 0; round < ROUND_LIMIT; round++) {
        bool added = false;
        vec_each (it, &trial.errors)
            if (it->kind == OBSTACLE_LIBRARY && !it->deferred && !strchr(it->name, '/') &&
                has_time(fix) && map_mark(fix->replay->arena, &tried, it->name))
                added |= pin_another(fix, pins, it->name);
        if (!added)
            break;
        trial = replay_with(fix, pins);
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

static bool try_plan(struct fix_search *fix, struct plan plan, size_t tolerated)
{
    struct load_replay *replay = fix->replay;
    struct link_inputs inputs = replay->inputs;
    if (inputs.path_is_argument && is_change(&plan.path))
        return false;
    plan.path.variable = "LD_LIBRARY_PATH";
    plan.preload.variable = "LD_PRELOAD";
    inputs.library_path = path_origin_edit(replay->arena, inputs.library_path, &plan.path);
    inputs.preload = path_origin_edit(replay->arena, inputs.preload, &plan.preload);
    struct replay_result trial = load_replay_with(replay, &inputs, fix->call);
    if (trial.errors.count > tolerated ||
        link_errors_named(&trial.errors, fix->error.kind, fix->error.name))
        return false;
    if (is_change(&plan.path))
        path_origin_change(replay, fix->obstacle, plan.path);
    if (is_change(&plan.preload))
        path_origin_change(replay, fix->obstacle, plan.preload);
    return true;
}

/* The gentlest change first: take the wrong entry out, add at the end, add in front, preload. */
static void find_plan(struct fix_search *fix, const struct node *old, const struct pins *pins,
                      size_t tolerated)
{
    const char *all = folders_of(fix->replay->arena, pins, 0);
    const char *rest = folders_of(fix->replay->arena, pins, 1);
    const struct clue *literal = obstacle_clue(fix->obstacle, CLUE_LITERAL_ENTRY);
    literal = literal ? literal : obstacle_clue(fix->obstacle, CLUE_STRAY_ENTRY);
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
        if (try_plan(fix, plans[i], tolerated))
            return;
}

static void record_leftovers(struct fix_search *fix, const struct replay_result *trial)
{
    vec_each (it, &trial->errors)
        if (it->kind == OBSTACLE_LIBRARY && !it->deferred)
            obstacle_note(fix->replay->arena, fix->obstacle,
                          (struct clue){CLUE_STILL_MISSING, it->name, NULL, 0});
}

static bool judge(struct fix_search *fix, const struct node *old, const struct found_file *found)
{
    struct arena *arena = fix->replay->arena;
    struct copy copy = copy_of(fix, found);
    struct pins pins = {0};
    vec_add(arena, &pins, {old->name, copy.path});
    fix->doubtful = false;
    struct replay_result trial = copy.flaw ? (struct replay_result){0} : complete(fix, &pins);
    const struct link_error *against = objection(fix, &pins, &trial);
    if (against) {
        copy.flaw = is_pinned(&pins, against->needer) ? FLAW_NEEDS : FLAW_LACKS;
        copy.detail = against->kind == OBSTACLE_LIBC ? "the loader's private interface"
                                                     : demangle(arena, against->name);
    }
    if (!copy.flaw && fix->doubtful && fix->strict)
        return false;
    copy.fits = !copy.flaw;
    fix_search_list_copy(fix, copy);
    if (!copy.fits)
        return false;
    if (found->place.module)
        obstacle_note(
            arena, fix->obstacle,
            (struct clue){CLUE_OFFERED_BY_MODULE, found->place.folder, found->place.module, 0});
    record_leftovers(fix, &trial);
    find_plan(fix, old, &pins, trial.errors.count);
    return true;
}

/* Each file is judged once, and the one in use not at all. */
static bool is_new(struct fix_search *fix, struct map *seen, const struct node *old,
                   const char *path)
{
    const struct library *library = file_cache_get(&fix->replay->file_cache, path);
    return library != old->library && has_time(fix) &&
           map_mark(fix->replay->arena, seen, library->identity ? library->identity : path);
}

static bool replace(struct fix_search *fix, const struct node *node, bool strict)
{
    struct map seen = {0};
    struct found_file it;
    fix->strict = strict;
    for (size_t i = 0; scan_at(&fix->scan, i, &it); i++)
        if (text_equal(it.name, path_base(node->name)) && is_new(fix, &seen, node, it.path) &&
            judge(fix, node, &it))
            return true;
    return false;
}

/* When two libraries are missing and a symbol too, either candidate may be the one that lacks it.
 * A copy that works with the other's is therefore preferred to one that is merely not refuted. */
bool fix_search_replace(struct fix_search *fix, const struct node *node)
{
    fix->scan.wanted = path_base(node->name);
    return replace(fix, node, true) || replace(fix, node, false);
}

static const struct node *loaded_as(const struct link_map *link, const char *name)
{
    const struct node *node = link_named(link, name);
    return node && node->parent && node != link->interpreter ? node : NULL;
}

bool fix_search_replace_provider(struct fix_search *fix)
{
    struct file_cache *file_cache = &fix->replay->file_cache;
    struct map seen = {0};
    struct found_file it;
    for (size_t i = 0; scan_at(&fix->scan, i, &it); i++) {
        const struct node *old = loaded_as(fix->baseline.link, it.name);
        if (!old || !is_new(fix, &seen, old, it.path) ||
            !binding_defines(file_cache, file_cache_get(file_cache, it.path), fix->error.name,
                             fix->error.version) ||
            !judge(fix, old, &it))
            continue;
        fix->error.provider = (struct node *)old;
        return true;
    }
    return false;
}

void fix_search_preload(struct fix_search *fix, struct change change)
{
    size_t others = fix->baseline.errors.count;
    try_plan(fix, (struct plan){.preload = change}, others ? others - 1 : 0);
}
