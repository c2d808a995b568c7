/* Finds the stage and the running constructor from the log if there is one, else from
 * the stacks. */
#include "trace/snapshot.h"

#include "crash/startup.h"
#include "target/module_list.h"
#include "target/names.h"
#include "trace/stall.h"

/* A plug-in's constructor can be on any thread, but only the first shows whether main has begun. */
static void judge_from_stacks(struct tracee *tracee, struct memory *memory)
{
    struct process *process = &tracee->process;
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
        struct startup seen = startup_examine(&tracee->arena, memory, process, &group->backtrace);
        if (first && !process->audited) {
            process->outcome.stage = seen.stage;
            process->outcome.stage_assumed = seen.stage_assumed;
        }
        if (first || seen.culprit.known)
            process->backtrace = group->backtrace;
        process->culprit = seen.culprit;
    }
}

static void judge_from_log(struct tracee *tracee)
{
    struct process *process = &tracee->process;
    struct constructor *running =
        names_give(&tracee->arena, log_reader_running(&tracee->reader, 0));

    vec_each (group, &process->stall.threads)
        if (group == process->stall.threads.at || (running && group->thread == running->thread))
            process->backtrace = group->backtrace;
    if (running && !process_has_left_loader(process))
        process->culprit = (struct culprit){.known = true, .constructor = *running};
}

void snapshot_take(struct tracer *tracer, struct tracee *tracee, bool lives_on)
{
    SCRATCH_ARENA(scratch);
    AUTO_MEMORY(memory);
    struct process *process = &tracee->process;
    struct sample sample = stall_list_threads(&scratch, process->pid);
    memory_open(&memory, sample.count ? sample.at[0].id : process->pid,
                arch_running(process->image.bits));
    /* The loader's list may be gone once the process is released. */
    if (lives_on)
        module_list_read(tracee, &memory);
    stall_halt(&sample, &memory, lives_on);
    if (lives_on)
        stall_release(&sample);
    tracee_catch_up(tracer, tracee);
    tracee->examined = true;
    process->end_ns = tracer_now(tracer);
    if (lives_on)
        module_list_check_disk(process, &memory);
    else
        module_list_read(tracee, &memory);
    AUTO_SYMBOLIZER(symbolizer) = {.arena = &tracee->arena, .memory = &memory, .process = process};
    stall_describe(&sample, &symbolizer, process);
    /* The auditor does not log IFUNC resolvers, which run while the program is being loaded. */
    if (process->audited && process->outcome.stage != STAGE_LOAD)
        judge_from_log(tracee);
    else if (process->outcome.stage != STAGE_EXEC)
        judge_from_stacks(tracee, &memory);
}
