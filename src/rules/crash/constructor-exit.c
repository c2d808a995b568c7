/* A constructor that ends the process on purpose. */
#include <signal.h>

#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/last_message.h"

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
static bool left_main_to_child(struct context *it)
{
    const struct process *process = it->process;
    vec_each (child, &it->evidence->processes)
        if (child->forked && child->parent_pid == process->pid && child->main_ns)
            return true;
    return false;
}

/* The runtime function that the user's code called. */
static const char *means(const struct process *process)
{
    const struct frame *frame = frames_suspect(&process->backtrace);
    if (!frame || frame->in_runtime)
        return NULL;
    return frames_callee(&process->backtrace) ? frames_callee_name(&process->backtrace)
                                              : "the system call itself";
}

static void describe(struct context *it)
{
    const struct process *process = it->process;
    const struct frame *frame = frames_suspect(&process->backtrace);
    const char *how = process->fault.signal
                          ? text_signal(it->arena, process->fault.signal)
                          : arena_printf(it->arena, "status %d", process->outcome.exit_code);
    if (process->culprit.known)
        it->finding.subject = process->culprit.constructor.object;
    set_summary(it,
                process->culprit.on_other_thread ? "a thread ended the program during %s, with %s"
                                                 : "%s ended the program with %s",
                culprit_words(it->arena, process), how);
    if (means(process))
        add_evidence(it, "It did so on purpose, through %s.", means(process));
    culprit_describe(it);
    frames_describe(it, &process->backtrace);
    bool spoke = last_message_describe(it);
    culprit_advise(it);
    add_fix(it, "%ssee what %s checks before it gives up: a file, a variable, a licence or a limit",
            spoke ? "act on that message, or " : "",
            frame && !frame->in_runtime ? frame_words(it->arena, frame)
                                        : culprit_words(it->arena, process));
}

static bool check(struct context *it)
{
    const struct process *process = it->process;
    /* Status 0 is a success to the shell, yet main never ran. A forked helper is meant to end so.
     */
    if (it->question == ASK_WARNING && (outcome_failed(&process->outcome) || process->forked))
        return false;
    /* The child of a fork or posix_spawn exits when its exec fails, and the program goes on. */
    if (process->forked && process_failed_exec(process))
        return false;
    if (!culprit_in_start_up(process) || !ends_on_purpose(process) || left_main_to_child(it))
        return false;
    describe(it);
    fault_identify(it);
    return true;
}

const struct rule rule_constructor_exit = {
    .id = "constructor-exit",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CONSTRUCTOR,
    .actor = ACTOR_USER,
    .is_plain = true,
    .facts = "constructor found_by function signal source status variable",
    .summary = "a constructor ended the program on purpose",
    .explanation = "A constructor called exit, _exit or abort, made the system call itself, or "
                   "raised a signal. It is usually a library that refuses to start: it misses a "
                   "configuration file or a licence, or cannot create its threads under the job's "
                   "limits. It may not have printed anything.\n"
                   "With status 0 this is a warning: the shell sees a success, but the program did "
                   "not do its work.",
};
