/* The order of an investigation: cheap detection first, then the costly evidence for
 * one obstacle. */
#include "load/loading.h"

#include "ldso/exec.h"
#include "load/annotate.h"
#include "load/deepen.h"
#include "load/detect.h"
#include "load/keep.h"
#include "rules/load/blame.h"

enum { LOADER_STATUS = 127 };

static void conclude(struct arena *arena, struct process *process, struct detection *detection,
                     bool seek_cure)
{
    struct obstacles *found = &detection->obstacles;
    process->loading.obstacles = *found;
    const struct obstacle *blamed = blame_obstacle(process, !process->pid && !process->exec_error);
    size_t index = blamed ? (size_t)(blamed - found->at) : 0;
    if (seek_cure && (blamed || (found->count && !process->pid)))
        deepen_obstacle(detection->inquest, &found->at[index], detection->calls.at[index]);
    const struct obstacle *earlier = blame_earlier_name(process, blamed);
    if (earlier) {
        index = earlier - found->at;
        deepen_obstacle(detection->inquest, &found->at[index], detection->calls.at[index]);
    }
    process->loading.obstacles = (struct obstacles){0};
    vec_each (obstacle, found)
        vec_add(arena, &process->loading.obstacles, keep_obstacle(arena, obstacle));
}

static bool may_have_started_badly(const struct process *process)
{
    const struct outcome *outcome = &process->outcome;
    return !process->forked && (blame_loader_stage(process) || outcome->stage == STAGE_INIT ||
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
    struct inquest *inquest = detection->inquest;
    bool early = may_have_started_badly(process),
         crashed = process->outcome.ending == ENDING_SIGNAL;
    if (!(early || crashed || called_loader(process)) || !inquest_set_scene(inquest))
        return;
    if (early || crashed) {
        struct link *link = link_start(inquest->arena, &inquest->scene);
        detect_at_start(detection, link, early);
        annotate_oddities(arena, &process->loading, link);
    }
    if (called_loader(process))
        detect_later(detection);
}

void loading_investigate(struct arena *arena, struct process *process,
                         const struct processes *family, bool seek_cure)
{
    if (!process->exec_error && !outcome_failed(&process->outcome))
        return;
    SCRATCH_ARENA(scratch);
    AUTO_INQUEST(inquest, &scratch, process);
    struct detection detection = {.inquest = &inquest};
    inquest.family = family;
    if (!detect_in_exec(&detection) && !process->exec_error) {
        detect_in_commands(&detection);
        detect_in_loader(arena, process, &detection);
    }
    conclude(arena, process, &detection, seek_cure);
}

void loading_resolve(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    AUTO_INQUEST(inquest, &scratch, process);
    struct execution execution = exec_follow(&inquest, process->path);
    process->script = arena_strdup(arena, execution.script);
    process->path = arena_strdup(arena, execution.program);
}

void loading_foresee(struct arena *arena, struct process *process, bool with_choices)
{
    SCRATCH_ARENA(scratch);
    AUTO_INQUEST(inquest, &scratch, process);
    struct detection detection = {.inquest = &inquest};
    if (!detect_in_exec(&detection) && inquest_set_scene(&inquest)) {
        struct link *link = link_start(&scratch, &inquest.scene);
        detect_at_start(&detection, link, true);
        annotate_prediction(arena, process, link, with_choices);
    }
    conclude(arena, process, &detection, true);
}
