/* The order of an investigation: cheap detection first, then the costly evidence for
 * one obstacle. */
#include "load/load.h"

#include "ldso/exec.h"
#include "load/annotate.h"
#include "load/deep_copy.h"
#include "load/details.h"
#include "load/detect.h"
#include "rules/load/blame.h"

static void conclude(struct arena *arena, struct process *process, struct detection *detection,
                     bool search_fix)
{
    struct obstacles *found = &detection->obstacles;
    process->loading.obstacles = *found;
    const struct obstacle *blamed = blame_obstacle(process, !process->pid && !process->exec_error);
    size_t index = blamed ? (size_t)(blamed - found->at) : 0;
    if (search_fix && (blamed || (found->count && !process->pid)))
        details_collect(detection->replay, &found->at[index], detection->calls.at[index]);
    const struct obstacle *earlier = blame_earlier_name(process, blamed);
    if (earlier) {
        index = earlier - found->at;
        details_collect(detection->replay, &found->at[index], detection->calls.at[index]);
    }
    process->loading.obstacles = (struct obstacles){0};
    vec_each (obstacle, found)
        vec_add(arena, &process->loading.obstacles, deep_copy_obstacle(arena, obstacle));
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

static void detect_in_loader(struct arena *arena, struct process *process,
                             struct detection *detection)
{
    struct load_replay *replay = detection->replay;
    bool early = may_have_started_badly(process),
         crashed = process->outcome.ending == ENDING_SIGNAL;
    if (!(early || crashed || called_loader(process)) || !load_replay_prepare(replay))
        return;
    if (early || crashed) {
        struct link_map *link = link_start(replay->arena, &replay->inputs);
        detect_at_start(detection, link, early);
        annotate_cycle_and_cache(arena, &process->loading, link);
    }
    if (called_loader(process))
        detect_later(detection);
}

void loading_investigate(struct arena *arena, struct process *process, const struct processes *run,
                         bool search_fix)
{
    if (!process->exec_error && !outcome_failed(&process->outcome))
        return;
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    struct detection detection = {.replay = &replay};
    replay.run = run;
    if (!detect_in_exec(&detection) && !process->exec_error) {
        detect_in_commands(&detection);
        detect_in_loader(arena, process, &detection);
    }
    conclude(arena, process, &detection, search_fix);
}

void load_resolve(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    struct execution execution = exec_follow(&replay, process->path);
    process->script = arena_strdup(arena, execution.script);
    process->path = arena_strdup(arena, execution.program);
}

void load_predict(struct arena *arena, struct process *process, bool with_choices)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    struct detection detection = {.replay = &replay};
    if (!detect_in_exec(&detection) && load_replay_prepare(&replay)) {
        struct link_map *link = link_start(&scratch, &replay.inputs);
        detect_at_start(&detection, link, true);
        annotate_prediction(arena, process, link, with_choices);
    }
    conclude(arena, process, &detection, true);
}
