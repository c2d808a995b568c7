/* A constructor that ends the process on purpose. */
#include <signal.h>

#include "base/text.h"
#include "rules/crash/fault.h"

static bool ends_on_purpose(const struct process *process)
{
    const struct fault *fault = &process->fault;
    /* The kernel marks these two as sent by the process that caused them. */
    if (fault->signal == SIGPIPE || fault->signal == SIGXFSZ || fault_is_accident(process))
        return false;
    if (fault->signal)
        return fault->sender == SENDER_SELF || (fault->signal == SIGABRT && fault_is_own(process));
    return process->outcome.ending == ENDING_EXIT && !process->loading.loader_message;
}

/* A watchdog or a daemon forks in a constructor, and leaves the running of main to the child. */
static bool left_main_to_child(const struct inquiry *inquiry)
{
    const struct process *process = inquiry->process;
    vec_each (child, &inquiry->evidence->processes)
        if (child->forked && child->parent_pid == process->pid && child->main_ns)
            return true;
    return false;
}

/* The runtime function that the user's code called. */
static const char *means(const struct process *process)
{
    const struct frame *frame = fault_frame(process);
    if (!frame || frame->in_runtime)
        return NULL;
    return frame > process->backtrace.at ? frame[-1].function : "the system call itself";
}

static void describe(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct frame *frame = fault_frame(process);
    const char *how = process->fault.signal
                          ? text_signal(arena, process->fault.signal)
                          : arena_printf(arena, "status %d", process->outcome.exit_code);
    if (process->culprit.known)
        finding->subject = process->culprit.constructor.object;
    finding_summary(arena, finding,
                    process->culprit.on_other_thread
                        ? "a thread ended the program during %s, with %s"
                        : "%s ended the program with %s",
                    fault_constructor_words(arena, process), how);
    if (means(process))
        finding_evidence(arena, finding, "It did so on purpose, through %s.", means(process));
    fault_tell_constructor(inquiry, finding);
    fault_tell_frames(arena, finding, &process->backtrace);
    fault_fix_constructor(inquiry, finding);
    finding_fix(arena, finding,
                "see what %s checks before it gives up: a file, a variable, a licence or a limit; "
                "any message above is its own",
                frame && !frame->in_runtime ? frame_words(arena, frame)
                                            : fault_constructor_words(arena, process));
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    if (!fault_in_start_up(inquiry->process) || !ends_on_purpose(inquiry->process) ||
        left_main_to_child(inquiry))
        return false;
    describe(inquiry, finding);
    return true;
}

/* Status 0 is a success to the shell, yet main never ran. A forked helper is meant to end so. */
static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    const struct process *process = inquiry->process;
    return !outcome_failed(&process->outcome) && !process->forked && explain(inquiry, finding);
}

const struct rule rule_constructor_exit = {
    .id = "constructor-exit",
    .rank = RANK_CONSTRUCTOR,
    .summary = "a constructor ended the program on purpose",
    .explanation = "A constructor called exit, _exit or abort, made the system call itself, or "
                   "raised a signal. It is "
                   "usually a library that refuses to start: it misses a configuration file or a "
                   "licence, or cannot "
                   "create its threads under the job's limits. It may not have printed anything.\n"
                   "With status 0 this is a warning: the shell sees a success, but the program did "
                   "not do its work.",
    .explain = explain,
    .warn = warn,
};
