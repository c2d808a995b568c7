/* A fatal signal that was not the program's own fault. */
#include <signal.h>

#include "base/text.h"
#include "rules/crash/fault.h"

struct account {
    const char *cause, *fix;
};

static struct account kernel_account(int signal)
{
    switch (signal) {
    case SIGINT:
    case SIGQUIT:
        return (struct account){"It came from the terminal's keyboard.",
                                "if the program seemed stuck, the frames show where"};
    case SIGHUP:
        return (struct account){"Its terminal was closed.",
                                "run it under nohup, in tmux or as a batch job"};
    case SIGXCPU:
        return (struct account){"It used up its limit of CPU time.",
                                "raise the limit: ulimit -t unlimited"};
    case SIGXFSZ:
        return (struct account){"It wrote past the limit on file size.",
                                "raise the limit: ulimit -f unlimited"};
    case SIGPIPE:
        return (struct account){"It wrote to a pipe or socket that nobody was reading any more.",
                                "find out why the reader ended"};
    default:
        return (struct account){
            "The kernel sent it, for a timer or a descriptor that the program set up or inherited.",
            "handle the signal, or cancel the timer"};
    }
}

static struct account account_of(const struct inquiry *inquiry)
{
    const struct fault *fault = &inquiry->process->fault;
    static const char ask_sender[] =
        "find out why it was sent; a batch system does so at a job's time or memory limit";
    if (fault->sender == SENDER_KERNEL || fault->signal == SIGPIPE || fault->signal == SIGXFSZ)
        return kernel_account(fault->signal);
    if (fault->sender == SENDER_SELF)
        return (struct account){
            "It sent the signal to itself, as programs do after cleaning up for one from outside.",
            ask_sender};
    if (fault->sender_pid)
        return (struct account){
            arena_printf(inquiry->arena, "It was sent by %s (pid %d).",
                         fault->sender_name ? fault->sender_name : "a process that has since ended",
                         fault->sender_pid),
            ask_sender};
    if (fault->signal == SIGKILL && inquiry->evidence->oom_kills)
        return (struct account){
            "The out-of-memory killer ended a process on this node during the run, most likely "
            "this one.",
            "ask for more memory, or use less; dmesg names the process that was killed"};
    return (struct account){"The sender is not known.", ask_sender};
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    if (process->outcome.ending != ENDING_SIGNAL || fault_is_own(process))
        return false;
    struct account account = account_of(inquiry);
    finding_summary(arena, finding, "%s was ended by %s %s", path_base(process_name(process)),
                    text_signal(arena, process->outcome.signal),
                    outcome_when_words(&process->outcome));
    finding_evidence(arena, finding, "%s", account.cause);
    fault_tell_constructor(inquiry, finding);
    fault_tell_frames(arena, finding, &process->backtrace);
    finding_fix(arena, finding, "%s", account.fix);
    return true;
}

const struct rule rule_killed = {
    .id = "killed",
    .rank = RANK_CRASH,
    .summary = "the program was ended from outside",
    .explanation =
        "A signal from another process, the terminal or a resource limit ended the program. The "
        "report "
        "names the sender where the kernel tells it, and shows where the program was.\n"
        "SIGKILL carries no sender. The out-of-memory killer is named if the node's count of such "
        "kills rose during the run.",
    .explain = explain,
};
