/* --pid could not attach, so nothing is known about the process but what /proc shows. */
#include "base/text.h"
#include "rules/writers.h"

static bool check(struct context *it)
{
    const struct process *process = it->process;
    if (!process->snapshot.obstacle)
        return false;
    set_summary(it, "ptrace cannot attach to %d: %s", process->pid, process->snapshot.obstacle);
    add_evidence(
        it, "Its stage and its stacks are not known. The rest of this report is what /proc shows.");
    add_fix(it, "start the program under cudiag instead, with --timeout; or lift the obstacle, and "
                "ask again");
    return true;
}

const struct rule rule_ptrace_denied = {
    .id = "ptrace-denied",
    .check = check,
    .questions = ASK_FAILURE,
    .precedence = PRECEDENCE_NOT_A_PROGRAM,
    .actor = ACTOR_USER,
    .summary = "--pid was not allowed to attach",
    .explanation =
        "The process belongs to another user, has a tracer already, or is protected by "
        "kernel.yama.ptrace_scope or a seccomp filter. With a scope of 1, the usual setting, "
        "cudiag may still trace a program that it starts itself. The exit status is 125.",
};
