/* Until load_finish, the process's obstacles are the detection's own, in scratch memory. */
#include "load/load.h"

#include "base/text.h"
#include "ldso/ldso.h"
#include "load/annotate.h"
#include "load/deep_copy.h"
#include "load/details.h"
#include "load/detect_exec.h"
#include "load/detect_load.h"
#include "load/shadows.h"
#include "load/undefined_symbol.h"
#include "load/unseen_dlopen.h"

static void begin(struct load *load, struct arena *arena, struct process *process)
{
    *load = (struct load){.arena = arena,
                          .process = process,
                          .replay = load_replay_of(&load->scratch, process),
                          .detection.replay = &load->replay};
}

static bool may_have_started_badly(const struct process *process)
{
    const struct outcome *outcome = &process->outcome;
    return !process->forked && (process_failed_in_loader(process) || outcome->stage == STAGE_INIT ||
                                (outcome->exit_code == LOADER_STATUS && !process->traced));
}

static bool called_loader(const struct process *process)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN)
            return true;
    return process->loading.loader_message != NULL;
}

static void detect_in_loader(struct load *load)
{
    struct process *process = load->process;
    bool early = may_have_started_badly(process),
         crashed = process->outcome.ending == ENDING_SIGNAL;
    if (!(early || crashed || called_loader(process)) || !load_replay_prepare(&load->replay))
        return;
    if (early || crashed) {
        struct link_map *link = ldso_start(&load->scratch, &load->replay.inputs);
        detect_at_start(&load->detection, link, early);
        annotate_cycle_and_cache(load->arena, &process->loading, link);
    }
    if (called_loader(process))
        detect_later(&load->detection);
}

void load_detect(struct load *load, struct arena *arena, struct process *process,
                 const struct processes *run, struct claims *claims)
{
    begin(load, arena, process);
    load->replay.claims = claims;
    load->replay.run = run;
    if (!detect_in_exec(&load->detection) && !process->exec_error) {
        detect_in_commands(&load->detection);
        load->has_inferred_calls = unseen_dlopen_infer(&load->scratch, process);
        detect_in_loader(load);
    }
    process->loading.obstacles = load->detection.obstacles;
}

void load_predict(struct load *load, struct arena *arena, struct process *process,
                  bool with_choices)
{
    begin(load, arena, process);
    if (!detect_in_exec(&load->detection) && load_replay_prepare(&load->replay)) {
        struct link_map *link = ldso_start(&load->scratch, &load->replay.inputs);
        detect_at_start(&load->detection, link, true);
        annotate_prediction(arena, process, link, with_choices);
    }
    process->loading.obstacles = load->detection.obstacles;
}

void load_detect_shadows(struct load *load)
{
    struct process *process = load->process;
    if (process->objects.count && process->outcome.stage > STAGE_LOAD &&
        (load->replay.inputs.loader || load_replay_prepare(&load->replay)))
        process->loading.shadows = shadows_find(&load->replay);
}

void load_complete(struct load *load, const struct obstacle *obstacle)
{
    struct obstacles *shadows = &load->process->loading.shadows;
    if (obstacle->kind == OBSTACLE_SHADOW) {
        shadows_explain(&load->replay, &shadows->at[obstacle - shadows->at]);
        return;
    }
    struct detection *detection = &load->detection;
    size_t index = obstacle - detection->obstacles.at;
    details_collect(&load->replay, &detection->obstacles.at[index], detection->calls.at[index]);
}

void load_note_spellings(struct load *load)
{
    vec_each (obstacle, &load->detection.obstacles) {
        if (obstacle->kind != OBSTACLE_SYMBOL || obstacle->occasion != OCCASION_NO_HOST ||
            !text_starts(obstacle->name, "_Z"))
            continue;
        const struct link_map *link = ldso_start(&load->scratch, &load->replay.inputs);
        vec_each (dso, &link->dsos)
            if (dso_is_sound(*dso) && !text_equal((*dso)->file.path, obstacle_needer(obstacle)))
                undefined_symbol_spellings(&load->replay, *dso, obstacle);
    }
}

static struct obstacles keep(struct load *load, const struct obstacles *obstacles)
{
    struct obstacles kept = {0};
    vec_each (obstacle, obstacles)
        vec_add(load->arena, &kept, deep_copy_obstacle(load->arena, load->process->root, obstacle));
    return kept;
}

void load_finish(struct load *load)
{
    struct loading *loading = &load->process->loading;
    loading->obstacles = keep(load, &load->detection.obstacles);
    loading->shadows = keep(load, &loading->shadows);
    if (load->has_inferred_calls) {
        load->process->calls = (__typeof__(load->process->calls)){0};
        vec_each (obstacle, &loading->obstacles)
            obstacle->attempt.inferred = true;
    }
    load_replay_close(&load->replay);
    arena_free(&load->scratch);
}

void load_resolve(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    struct execution execution = load_replay_exec(&replay, process->path);
    process->script = arena_strdup(arena, execution.script);
    process->path = arena_strdup(arena, execution.program);
}

struct strings load_object_paths(struct arena *arena, const struct process *process)
{
    struct strings paths = {0};
    vec_each (object, &process->objects)
        vec_add(arena, &paths, object->path);
    AUTO_LOAD_REPLAY(replay, arena, process);
    if (!paths.count && load_replay_prepare(&replay)) {
        const struct link_map *link = load_replay_all(&replay, NULL);
        vec_each (dso, &link->dsos)
            if ((*dso)->library)
                vec_add(arena, &paths, (*dso)->file.path);
    }
    if (!paths.count)
        vec_add(arena, &paths, process->path);
    return paths;
}
