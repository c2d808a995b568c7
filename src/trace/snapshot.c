/* Finds the stage and the running constructor from the log if there is one, else from
 * the stacks. */
#include "trace/snapshot.h"

#include "crash/startup.h"
#include "target/inventory.h"
#include "target/names.h"
#include "trace/stall.h"

/* A plug-in's constructor can be on any thread, but only the first shows whether main has begun. */
static void judge_from_stacks(struct member *member, struct space *space)
{
    struct process *process = &member->process;
    if (!process->audited) {
        process->outcome.stage = STAGE_MAIN;
        process->outcome.stage_assumed = true;
    }
    vec_each (group, &process->stall.threads) {
        bool first = group->thread == process->pid, under_loader = false;
        vec_each (frame, &group->backtrace)
            under_loader |= frame->in_loader;
        if (!first && (!under_loader || process->culprit.known))
            continue;
        struct startup seen = startup_examine(&member->arena, space, process, &group->backtrace);
        if (first && !process->audited) {
            process->outcome.stage = seen.stage;
            process->outcome.stage_assumed = seen.stage_assumed;
        }
        if (first || seen.culprit.known)
            process->backtrace = group->backtrace;
        process->culprit = seen.culprit;
    }
}

static void judge_from_log(struct member *member)
{
    struct process *process = &member->process;
    struct constructor *running = names_give(&member->arena, journal_running(&member->journal, 0));

    vec_each (group, &process->stall.threads)
        if (group == process->stall.threads.at || (running && group->thread == running->thread))
            process->backtrace = group->backtrace;
    if (running && !process_has_left_loader(process))
        process->culprit = (struct culprit){.known = true, .constructor = *running};
}

void snapshot_take(struct job *job, struct member *member, bool lives_on)
{
    SCRATCH_ARENA(scratch);
    AUTO_SPACE(space);
    struct process *process = &member->process;
    struct sample sample = stall_survey(&scratch, process->pid);
    space_open(&space, sample.count ? sample.at[0].id : process->pid,
               process->image.bits == 32 ? 4 : 8);
    /* The loader's list may be gone once the process is released. */
    if (lives_on)
        inventory_list(member, &space);
    stall_halt(&sample, &space, lives_on);
    if (lives_on)
        stall_release(&sample);
    member_catch_up(job, member);
    member->examined = true;
    process->end_ns = job_now(job);
    if (lives_on)
        inventory_check_disk(process, &space);
    else
        inventory_list(member, &space);
    AUTO_NAMER(namer) = {.arena = &member->arena, .space = &space, .process = process};
    stall_describe(&sample, &namer, process);
    /* The auditor does not log IFUNC resolvers, which run while the program is being loaded. */
    if (process->audited && process->outcome.stage != STAGE_LOAD)
        judge_from_log(member);
    else if (process->outcome.stage != STAGE_EXEC)
        judge_from_stacks(member, &space);
}
