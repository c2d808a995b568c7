/* A candidate is pinned in place of the library, and the whole load is replayed. If nothing then
 * counts against it, a change of environment with the same effect is sought. */
#include "load/fix/fix_search.h"

#include <string.h>

#include "base/clock.h"
#include "base/demangle.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/plan.h"
#include "load/fix/safety.h"

enum { COPY_LIMIT = 8, ROUND_LIMIT = 8, TRIAL_LIMIT = 3 };
/* The scan may use up its time before the first trial. */
#define TRIAL_GRACE_NS (2 * NS_PER_S)

/* A copy that fits, and all that goes with it. */
struct offer {
    const struct dso *old;
    struct copy copy;
    const struct module_folder *module;
    struct link_errors remaining;
    struct plan plan;
    const char *unsafe;
};

static bool has_time(const struct fix_search *search)
{
    return clock_now_ns() < search->replay->deadline_ns + TRIAL_GRACE_NS;
}

static struct replayed_load replay_with(struct fix_search *search, const struct pins *pins)
{
    struct link_inputs inputs = search->replay->inputs;
    inputs.pins = *pins;
    return load_replay_up_to(search->replay, &inputs, search->call);
}

static struct copy copy_of(struct fix_search *search, const struct found_file *found)
{
    struct load_replay *replay = search->replay;
    const struct library *library = file_cache_get(&replay->files, found->path);
    struct copy copy = loader_copy_of(replay->arena, replay->inputs.loader, library, found->path);
    copy.place = found->place.reason;
    if (library->unmapped)
        copy.flaw = FLAW_UNREADABLE;
    if (!copy.flaw && strstr(found->path, "/stubs/"))
        copy.flaw = FLAW_STUB;
    /* One soname linked to another is no fix. A development link, libx.so, has no number. */
    if (!copy.flaw && library->soname && !text_starts(library->soname, found->name) &&
        strstr(found->name, ".so.")) {
        copy.flaw = FLAW_OTHER_SONAME;
        copy.detail = library->soname;
    }
    return copy;
}

void fix_search_list_copy(struct fix_search *search, struct copy copy)
{
    struct file_cache *files = &search->replay->files;
    struct copies *copies = &search->obstacle->copies;
    vec_each (known, copies) {
        if (file_cache_get(files, known->path) == file_cache_get(files, copy.path))
            return;
    }
    /* Files for other CPUs are everywhere, and matter only where the loader's search met them. */
    bool foreign = copy.flaw == FLAW_OTHER_CLASS || copy.flaw == FLAW_OTHER_CPU;
    if (copy.fits ||
        (copies->count < COPY_LIMIT && !(foreign && search->link_error.kind != OBSTACLE_LIBRARY)))
        vec_add(search->replay->arena, copies, copy);
}

static bool is_pinned(const struct pins *pins, const struct dso *dso)
{
    vec_each (pin, pins)
        if (dso && text_equal(dso->file.path, pin->path))
            return true;
    return false;
}

static bool is_original(const struct fix_search *search, const struct link_error *error)
{
    return error->kind == search->link_error.kind &&
           text_equal(error->name, search->link_error.name);
}

static bool needs_pinned(const struct pins *pins, const struct dso *dso)
{
    vec_each (need, &dso->needs)
        if (is_pinned(pins, *need))
            return true;
    return false;
}

static bool counts_against(const struct fix_search *search, const struct pins *pins,
                           const struct link_error *it)
{
    if (is_original(search, it) || is_pinned(pins, it->provider))
        return true;
    if (it->kind == OBSTACLE_LIBRARY ||
        link_errors_named(&search->baseline.errors, it->kind, it->name))
        return false;
    if (it->kind != OBSTACLE_SYMBOL || it->provider)
        return is_pinned(pins, it->needer) && !it->deferred;
    /* A plug-in without its host has symbols that no library defines. */
    if (search->replay->inputs.library_only)
        return false;
    return is_pinned(pins, it->needer) ? !it->deferred
                                       : it->needer && needs_pinned(pins, it->needer);
}

static const struct link_error *first_new_error(const struct fix_search *search,
                                                const struct pins *pins,
                                                const struct replayed_load *load)
{
    vec_each (error, &load->errors)
        if (counts_against(search, pins, error))
            return error;
    return NULL;
}

static bool can_pin(struct fix_search *search, const struct found_file *found, bool safe_only)
{
    return !copy_of(search, found).flaw &&
           !(safe_only && write_access_to_code(&search->replay->access, found->path));
}

/* Pins a library that is missing besides, preferring the folder of the first pin. */
static bool pin_another(struct fix_search *search, struct pins *pins, const char *name,
                        bool safe_only)
{
    struct arena *arena = search->replay->arena;
    const char *beside = path_from(arena, path_folder(arena, pins->at->path), name);
    struct found_file it = {.path = beside, .name = name};
    bool found = can_pin(search, &it, safe_only), doubtful = search->doubtful;
    for (size_t i = 0, trials = 0; !found && trials < TRIAL_LIMIT && scan_at(&search->scan, i, &it);
         i++) {
        if (!text_equal(it.name, name) || !scan_keep(&search->scan, i) ||
            !can_pin(search, &it, safe_only))
            continue;
        vec_add(arena, pins, {name, it.path});
        struct replayed_load trial = replay_with(search, pins);
        found = !first_new_error(search, pins, &trial);
        search->doubtful |= !found;
        pins->count--;
        trials++;
    }
    if (found)
        vec_add(arena, pins, {name, it.path});
    search->doubtful = found ? doubtful : search->doubtful;
    return found;
}

/* One fix should cover every missing library, those that the candidate needs included. */
static struct replayed_load complete(struct fix_search *search, struct pins *pins)
{
    struct map tried = {0};
    struct replayed_load trial = replay_with(search, pins);
    for (int round = 0; round < ROUND_LIMIT; round++) {
        bool added = false;
        vec_each (it, &trial.errors)
            if (it->kind == OBSTACLE_LIBRARY && !it->deferred && !strchr(it->name, '/') &&
                has_time(search) && map_mark(search->replay->arena, &tried, it->name))
                added |= pin_another(search, pins, it->name, true) ||
                         pin_another(search, pins, it->name, false);
        if (!added)
            break;
        trial = replay_with(search, pins);
    }
    return trial;
}

static void adopt(struct fix_search *search, const struct offer *offer)
{
    struct load_replay *replay = search->replay;
    fix_search_list_copy(search, offer->copy);
    safety_note(replay, search->obstacle, offer->copy.path, offer->unsafe);
    modulefiles_note_offer(replay, search->obstacle, offer->module, offer->unsafe);
    vec_each (it, &offer->remaining)
        if (it->kind == OBSTACLE_LIBRARY && !it->deferred)
            obstacle_note(replay->arena, search->obstacle,
                          (struct clue){CLUE_STILL_MISSING, it->name, NULL, 0});
    plan_adopt(search, &offer->plan);
    search->link_error.provider = (struct dso *)offer->old;
}

static bool adopt_if_safe(struct fix_search *search, struct offer offer)
{
    const struct offer *earlier = search->unsafe_offer;
    if (offer.unsafe && !earlier)
        search->unsafe_offer =
            memcpy(arena_alloc(search->replay->arena, sizeof offer), &offer, sizeof offer);
    if (offer.unsafe)
        return false;
    adopt(search, &offer);
    if (earlier)
        fix_search_list_copy(search, (struct copy){.path = earlier->copy.path,
                                                   .place = earlier->copy.place,
                                                   .flaw = FLAW_UNSAFE,
                                                   .detail = earlier->unsafe});
    return true;
}

static bool adopt_unsafe(struct fix_search *search)
{
    if (search->unsafe_offer)
        adopt(search, search->unsafe_offer);
    return search->unsafe_offer != NULL;
}

static bool judge(struct fix_search *search, const struct dso *old, const struct found_file *found)
{
    struct arena *arena = search->replay->arena;
    struct copy copy = copy_of(search, found);
    struct pins pins = {0};
    vec_add(arena, &pins, {old->name, copy.path});
    search->doubtful = false;
    struct replayed_load trial = copy.flaw ? (struct replayed_load){0} : complete(search, &pins);
    const struct link_error *against = first_new_error(search, &pins, &trial);
    if (against) {
        copy.flaw = is_pinned(&pins, against->needer) ? FLAW_NEEDS : FLAW_LACKS;
        copy.detail = against->kind == OBSTACLE_LIBC ? "the loader's private interface"
                                                     : demangle(arena, against->name);
    }
    if (!copy.flaw && search->doubtful && search->strict)
        return false;
    copy.fits = !copy.flaw;
    if (!copy.fits) {
        fix_search_list_copy(search, copy);
        return false;
    }
    struct plan plan = plan_for_pins(search, old, &pins, trial.errors.count);
    const char *unsafe = safety_of_load(search->replay, trial.link, search->baseline.link);
    /* The loader may get to another copy than the pinned one, and the fix is safe only if both are.
     */
    plan.path.unsafe = plan.path.unsafe ? plan.path.unsafe : unsafe;
    plan.preload.unsafe = plan.preload.unsafe ? plan.preload.unsafe : unsafe;
    return adopt_if_safe(search, (struct offer){old, copy, found->place.module, trial.errors, plan,
                                                plan_unsafe(&plan)});
}

/* Each file is judged once, and the one in use not at all. An unsafe way to a file does not stand
 * for a safe one. */
static bool is_new(struct fix_search *search, struct map *seen, const struct dso *old,
                   const char *path)
{
    const struct library *library = file_cache_get(&search->replay->files, path);
    bool by_path = !library->identity || write_access_to_code(&search->replay->access, path);
    return library != old->library && has_time(search) &&
           map_mark(search->replay->arena, seen, by_path ? path : library->identity);
}

static bool replace(struct fix_search *search, const struct dso *dso, bool strict)
{
    struct map seen = {0};
    struct found_file it;
    search->strict = strict;
    for (size_t i = 0; scan_at(&search->scan, i, &it); i++)
        if (text_equal(it.name, path_base(dso->name)) && scan_keep(&search->scan, i) &&
            is_new(search, &seen, dso, it.path) && judge(search, dso, &it))
            return true;
    return false;
}

/* When two libraries are missing and a symbol too, either candidate may be the one that lacks it.
 * A copy that works with the other's is therefore preferred to one that is merely not refuted. */
bool fix_search_replace(struct fix_search *search, const struct dso *dso)
{
    search->scan.wanted = path_base(dso->name);
    return replace(search, dso, true) || replace(search, dso, false) || adopt_unsafe(search);
}

static const struct dso *loaded_as(const struct link_map *link, const char *name)
{
    const struct dso *dso = link_named(link, name);
    return dso && dso->parent && dso != link->interpreter ? dso : NULL;
}

bool fix_search_replace_provider(struct fix_search *search)
{
    struct file_cache *files = &search->replay->files;
    struct map seen = {0};
    struct found_file it;
    for (size_t i = 0; scan_at(&search->scan, i, &it); i++) {
        const struct dso *old = loaded_as(search->baseline.link, it.name);
        if (old && is_new(search, &seen, old, it.path) &&
            binding_defines(files, file_cache_get(files, it.path), search->link_error.name,
                            search->link_error.version) &&
            scan_keep(&search->scan, i) && judge(search, old, &it))
            return true;
    }
    return adopt_unsafe(search);
}
