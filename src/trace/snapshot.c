/* Finds the stage and the running constructor from the log if there is one, else from
 * the stacks. */
#include "trace/snapshot.h"

#include "crash/startup.h"
#include "target/constructor_name.h"
#include "target/live/live.h"
#include "target/module_list.h"
#include "target/threads.h"

/* A plug-in's constructor can be on any thread, but only the first shows whether main has begun. */
static void culprit_from_stacks(struct target *target)
{
    struct process *process = target->process;
    if (!process->audited) {
        process->outcome.stage = STAGE_MAIN;
        process->outcome.stage_assumed = true;
    }
    vec_each (group, &process->snapshot.threads) {
        bool first = group->thread == process->pid, under_loader = false;
        vec_each (frame, &group->backtrace)
            under_loader |= frame->in_loader;
        if (!first && (!under_loader || process->culprit.known))
            continue;
        struct startup seen = startup_examine(target, &group->backtrace);
        if (first && !process->audited) {
            process->outcome.stage = seen.stage;
            process->outcome.stage_assumed = seen.stage_assumed;
        }
        if (first || seen.culprit.known)
            process->backtrace = group->backtrace;
        process->culprit = seen.culprit;
    }
}

static void culprit_from_log(struct tracee *tracee)
{
    struct process *process = &tracee->process;
    struct constructor *running =
        constructor_name(&tracee->arena, process, log_reader_running(&tracee->reader, 0));

    vec_each (group, &process->snapshot.threads)
        if (group == process->snapshot.threads.at || (running && group->thread == running->thread))
            process->backtrace = group->backtrace;
    if (running && !process_has_left_loader(process))
        process->culprit = (struct culprit){.known = true, .constructor = *running};
}

void snapshot_take(struct tracer *tracer, struct tracee *tracee, bool lives_on)
{
    struct process *process = &tracee->process;
    AUTO_TARGET(target) = live_open(&tracee->arena, process, 0, arch_running(process->image.bits));
    /* The loader's list may be gone once the process is released. */
    if (lives_on)
        module_list_read(target);
    live_halt(target, lives_on);
    if (lives_on)
        live_release(target);
    tracee_catch_up(tracer, tracee);
    tracee->examined = true;
    process->end_ns = tracer_now(tracer);
    if (lives_on)
        module_list_check_disk(target);
    else
        module_list_read(target);
    threads_describe(target);
    /* The auditor does not log IFUNC resolvers, which run while the program is being loaded. */
    if (process->audited && process->outcome.stage != STAGE_LOAD)
        culprit_from_log(tracee);
    else if (process->outcome.stage != STAGE_EXEC)
        culprit_from_stacks(target);
}
