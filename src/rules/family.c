/* A script may ignore a child's failure and then fail for a reason of its own. */
#include "rules/family.h"

#include <signal.h>

#include "base/text.h"

enum { RELEASED_SHOWN = 3 };

/* The program that the parent was running when this process was born. */
static const struct process *parent_of(const struct evidence *evidence,
                                       const struct process *process)
{
    for (const struct process *earlier = process; earlier-- > evidence->processes.at;)
        if (earlier->pid == process->parent_pid)
            return earlier;
    return NULL;
}

bool family_is_victim(const struct process *process)
{
    return process->outcome.ending == ENDING_SIGNAL &&
           (process->fault.sender == SENDER_JOB || process->outcome.signal == SIGPIPE);
}

bool family_is_ancestor(const struct evidence *evidence, const struct process *elder,
                        const struct process *process)
{
    while (process && process != elder)
        process = parent_of(evidence, process);
    return process != NULL;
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

bool family_can_explain(const struct evidence *evidence, const struct process *process)
{
    if (family_is_victim(process) ||
        (process->outcome.ending == ENDING_TIMEOUT && waits_for_child(evidence, process)))
        return false;
    while (process->pid != evidence->pid) {
        const struct process *parent = parent_of(evidence, process);
        if (!parent || !can_have_failed(evidence, parent, process))
            return false;
        process = parent;
    }
    return true;
}

bool family_tell_released(const struct inquiry *inquiry, struct finding *finding)
{
    const struct evidence *evidence = inquiry->evidence;
    size_t count = 0;
    vec_each (child, &evidence->processes)
        if (child != inquiry->process && !child->traced && child->unseen.count &&
            child->outcome.ending == ENDING_UNSEEN &&
            family_is_ancestor(evidence, inquiry->process, child) && count++ < RELEASED_SHOWN)
            finding_evidence(
                inquiry->arena, finding,
                "The cause may lie in its child %s, which cudiag had to let go of: see -v.",
                child->path);
    return count > 0;
}

void family_tell_doubt(const struct inquiry *inquiry, struct finding *finding)
{
    const struct process *top = evidence_top(inquiry->evidence);
    if (top != inquiry->process && !passes_on(top, inquiry->process))
        finding_evidence(
            inquiry->arena, finding,
            "%s then %s, which is not this process's status: the link between the two is inferred.",
            path_base(process_name(top)), outcome_words(inquiry->arena, &top->outcome));
}
