/* The first copy that would run is offered; an unsafe one only if no safe one follows. */
#include "load/missing_interpreter.h"

#include <string.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"
#include "load/fix/path_origin.h"
#include "load/fix/places.h"
#include "load/fix/safety.h"
#include "load/fix/scan_claim.h"

struct candidates {
    struct load_replay *replay;
    struct obstacle *obstacle;
    struct found_file best; /* no path if there is none */
    struct change change;   /* no variable if PATH plays no part */
};

/* Returns whether the search can end. */
static bool consider(struct candidates *all, struct found_file it)
{
    struct load_replay *replay = all->replay;
    if (!it.path || root_access(replay->files.root, it.path, X_OK) ||
        load_replay_exec(replay, it.path).obstacle.kind)
        return false;
    struct change change = {0};
    if (obstacle_clue(all->obstacle, CLUE_ENV_SEARCH) && !strchr(it.path, ':'))
        change = (struct change){.variable = "PATH", .back = path_folder(replay->arena, it.path)};
    change.unsafe = safety_of_program(replay, it.path);
    if (!change.unsafe)
        change.unsafe = safety_of_change(replay, &change);
    if (!all->best.path || !change.unsafe) {
        all->best = it;
        all->change = change;
    }
    return !change.unsafe;
}

static void search(struct candidates *all, const char *name)
{
    struct load_replay *replay = all->replay;
    const char *needer = obstacle_needer(all->obstacle);
    /* An environment that was moved still has its own interpreter, which no other can replace. */
    const char *beside = path_from(replay->arena, path_folder(replay->arena, needer), name);
    if (!obstacle_clue(all->obstacle, CLUE_ELF_INTERPRETER) &&
        consider(all, (struct found_file){beside, name, .place = {.reason = "beside the script"}}))
        return;
    const char *on_path = load_replay_which(replay, name, NULL);
    if (consider(all, (struct found_file){on_path, name, .place = {.reason = "on PATH"}}) ||
        obstacle_clue(all->obstacle, CLUE_SYSTEM_LOADER))
        return;
    struct scan scan = places_for_program(replay, name, needer);
    struct found_file it;
    scan_claim_take(&scan, NULL);
    for (size_t i = 0; scan_at(&scan, i, &it); i++)
        if (text_equal(it.name, name) && scan_keep(&scan, i) && consider(all, it))
            break;
    scan_claim_settle(&scan);
}

static void offer(const struct candidates *all)
{
    struct load_replay *replay = all->replay;
    const struct found_file *best = &all->best;
    vec_add(replay->arena, &all->obstacle->copies,
            {.path = best->path, .place = best->place.reason, .fits = true});
    safety_note(replay, all->obstacle, best->path, all->change.unsafe);
    modulefiles_note_offer(replay, all->obstacle, best->place.module, all->change.unsafe);
    if (all->change.variable)
        path_origin_change(replay, all->obstacle, all->change);
}

void missing_interpreter_explain(struct load_replay *replay, struct obstacle *obstacle)
{
    if (!obstacle->name || !obstacle->file.flaw || obstacle_clue(obstacle, CLUE_CARRIAGE_RETURN) ||
        obstacle_clue(obstacle, CLUE_BLANK_IN_SHEBANG) || strpbrk(obstacle->name, " \t"))
        return;
    const char *name = path_base(obstacle->name);
    struct candidates all = {.replay = replay, .obstacle = obstacle};
    search(&all, name);
    if (all.best.path) {
        offer(&all);
        return;
    }
    /* python is gone from many systems that have python3. */
    const char *numbered =
        load_replay_which(replay, arena_printf(replay->arena, "%s3", name), NULL);
    if (numbered)
        vec_add(replay->arena, &obstacle->copies, {.path = numbered, .place = "on PATH"});
}
