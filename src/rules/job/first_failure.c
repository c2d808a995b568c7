/* A script may ignore a child's failure and then fail for a reason of its own. */
#include "rules/job/first_failure.h"

#include <signal.h>

#include "base/text.h"
#include "model/known_object.h"
#include "rules/process_tree.h"

static bool in_same_launch(const struct rank *one, const struct rank *other)
{
    return text_equal(one->launcher, other->launcher) &&
           (!one->job || !other->job || text_equal(one->job, other->job));
}

/* NULL unless the process belongs to a rank whose launcher is within the run. */
static const struct process *launcher_of(const struct evidence *evidence,
                                         const struct process *process)
{
    const struct process *ancestor = process->rank.launcher ? process : NULL;
    while (ancestor && in_same_launch(&ancestor->rank, &process->rank))
        ancestor = process_tree_parent(evidence, ancestor);
    /* Hydra's proxy tells its launcher over a socket, and then succeeds. */
    return ancestor && known_object_is(ancestor->path, KNOWN_LAUNCHER_PROXY) &&
                   process_tree_parent(evidence, ancestor)
               ? process_tree_parent(evidence, ancestor)
               : ancestor;
}

static bool follows_another_failure(const struct evidence *evidence, const struct process *process)
{
    vec_each (other, &evidence->processes)
        if (other->parent_pid == process->parent_pid && other->end_ns < process->end_ns &&
            other->rank.number != process->rank.number && outcome_failed(&other->outcome))
            return true;
    return false;
}

/* SIGKILL names no sender. But a launcher passes on the status of the rank that it blames: Hydra
 * as the bare number of the signal. */
static bool was_killed_by_launcher(const struct evidence *evidence, const struct process *process)
{
    const struct process *launcher =
        process->outcome.signal == SIGKILL ? launcher_of(evidence, process) : NULL;
    if (!launcher)
        return false;
    int status = outcome_status(&launcher->outcome);
    return (status != SIGKILL && status != outcome_status(&process->outcome)) ||
           follows_another_failure(evidence, process);
}

bool job_is_victim(const struct evidence *evidence, const struct process *process)
{
    return process->outcome.ending == ENDING_SIGNAL &&
           (process->fault.sender == SENDER_JOB || process->outcome.signal == SIGPIPE ||
            was_killed_by_launcher(evidence, process));
}

static bool passes_on(const struct process *parent, const struct process *child)
{
    return outcome_status(&parent->outcome) == outcome_status(&child->outcome);
}

static bool has_child_that_fits_better(const struct evidence *evidence,
                                       const struct process *parent, const struct process *child)
{
    vec_each (sibling, &evidence->processes)
        if (sibling->parent_pid == parent->pid && sibling->start_ns > child->end_ns &&
            passes_on(parent, sibling))
            return true;
    return false;
}

static bool can_have_failed(const struct evidence *evidence, const struct process *parent,
                            const struct process *child)
{
    if (!outcome_failed(&parent->outcome))
        return false;
    if (parent->outcome.ending == ENDING_TIMEOUT || child->outcome.ending == ENDING_TIMEOUT)
        return parent->outcome.ending == child->outcome.ending;
    /* A shell dies of the signal that killed its child. Any other signal is its own affair. */
    if (parent->fault.signal)
        return passes_on(parent, child) &&
               (parent->fault.sender == SENDER_SELF || parent->fault.sender == SENDER_UNKNOWN);
    return passes_on(parent, child) || !has_child_that_fits_better(evidence, parent, child);
}

static bool waits_for_child(const struct evidence *evidence, const struct process *process)
{
    vec_each (child, &evidence->processes)
        if (child->parent_pid == process->pid && child->outcome.ending == ENDING_TIMEOUT)
            return true;
    return false;
}

bool job_can_explain(const struct evidence *evidence, const struct process *process)
{
    if (job_is_victim(evidence, process) ||
        (process->outcome.ending == ENDING_TIMEOUT && waits_for_child(evidence, process)))
        return false;
    while (process->pid != evidence->pid) {
        const struct process *parent = process_tree_parent(evidence, process);
        if (parent && !in_same_launch(&parent->rank, &process->rank) && process->rank.launcher)
            parent = launcher_of(evidence, process);
        if (!parent || !can_have_failed(evidence, parent, process))
            return false;
        process = parent;
    }
    return true;
}

const struct process *job_first_failed_rank(const struct evidence *evidence)
{
    const struct process *first = NULL;
    vec_each (process, &evidence->processes)
        if (process->rank.launcher && process->outcome.ending == ENDING_EXIT &&
            outcome_failed(&process->outcome) && (!first || process->end_ns < first->end_ns) &&
            launcher_of(evidence, process) && job_can_explain(evidence, process))
            first = process;
    return first;
}

static bool died_with_other_ranks(const struct evidence *evidence, const struct process *process)
{
    vec_each (other, &evidence->processes)
        if (other->outcome.signal == SIGKILL && other->parent_pid == process->parent_pid &&
            other->rank.number != process->rank.number)
            return process->outcome.signal == SIGKILL;
    return false;
}

void job_describe_doubt(struct context *it)
{
    const struct process *top = evidence_top(it->evidence), *process = it->process;
    bool as_bare_signal =
        process->outcome.signal && top->outcome.exit_code == process->outcome.signal;
    if (died_with_other_ranks(it->evidence, process))
        add_evidence(it, "Other ranks died of SIGKILL too. The launcher's messages tell better "
                         "which was the first.");
    if (top != process && !passes_on(top, process) && !as_bare_signal)
        add_evidence(
            it,
            "%s then %s, which is not this process's status: the link between the two is inferred.",
            path_base(process_name(top)), outcome_words(it->arena, &top->outcome));
}
