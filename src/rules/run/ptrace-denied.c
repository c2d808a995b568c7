/* --pid could not attach, so nothing is known about the process but what /proc shows. */
#include "base/text.h"
#include "model/rule.h"

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    if (!process->stall.obstacle)
        return false;
    finding_summary(arena, finding, "ptrace cannot attach to %d: %s", process->pid,
                    process->stall.obstacle);
    finding_evidence(
        arena, finding,
        "Its stage and its stacks are not known. The rest of this report is what /proc shows.");
    finding_fix(arena, finding,
                "start the program under cudiag instead, with --timeout; or lift the obstacle, and "
                "ask again");
    return true;
}

const struct rule rule_ptrace_denied = {
    .id = "ptrace-denied",
    .rank = RANK_NOT_A_PROGRAM,
    .summary = "--pid was not allowed to attach",
    .explanation = "The process belongs to another user, has a tracer already, or is protected by "
                   "kernel.yama.ptrace_scope or a "
                   "seccomp filter. With a scope of 1, the usual setting, cudiag may still trace a "
                   "program that it starts "
                   "itself. The exit status is 125.",
    .explain = explain,
};
