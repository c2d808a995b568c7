/* A non-zero status that no other rule explains. */
#include <string.h>

#include "base/text.h"
#include "rules/job/process_tree.h"

/* Behind a script, the program whose status was passed up. */
static const struct process *source_of_status(const struct evidence *evidence,
                                              const struct process *process)
{
    vec_each_reversed (child, &evidence->processes)
        if (child > process && child->parent_pid == process->pid &&
            outcome_status(&child->outcome) == outcome_status(&process->outcome))
            return source_of_status(evidence, child);
    return process;
}

static void tell_start_up(struct arena *arena, const struct process *process,
                          struct finding *finding)
{
    const struct outcome *outcome = &process->outcome;
    if (process->loading.loader_message)
        finding_evidence(arena, finding, "The loader ended it, saying: %s",
                         process->loading.loader_message);
    else if (process->exec_error)
        finding_evidence(arena, finding, "The kernel refused it: %s.",
                         strerror(process->exec_error));
    else if (outcome->stage_assumed)
        finding_evidence(
            arena, finding,
            "Its start-up could not be watched, so whether it reached main is not known.");
    else if (outcome->stage == STAGE_MAIN)
        finding_evidence(arena, finding,
                         "Start-up was fine: it reached main, and chose this status itself.");
    else
        finding_evidence(arena, finding, "It ended %s, for a reason that cudiag could not find.",
                         outcome_when_words(outcome));
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    if (!outcome_failed(&inquiry->process->outcome))
        return false;
    const struct process *process = source_of_status(inquiry->evidence, inquiry->process);
    finding->subject = process_name(process);
    finding_summary(arena, finding, "%s %s", path_base(finding->subject),
                    outcome_words(arena, &process->outcome));
    if (process != inquiry->process)
        finding_evidence(arena, finding, "%s passed on the status of %s.",
                         path_base(process_name(inquiry->process)), finding->subject);
    struct inquiry source = {arena, inquiry->evidence, process};
    if (process_tree_tell_launcher(&source, finding))
        return true;
    if (!process_tree_tell_released(&source, finding))
        tell_start_up(arena, process, finding);
    finding_fix(arena, finding, "read its own messages, and look up status %d in its manual",
                outcome_status(&process->outcome));
    return true;
}

const struct rule rule_program_failed = {
    .id = "program-failed",
    .rank = RANK_UNSPECIFIC,
    .summary = "the program chose a non-zero exit status",
    .explanation =
        "The program ended by its own choice, with a status other than 0, and nothing that cudiag "
        "saw accounts for it. If the report says that main was reached, the libraries loaded and "
        "every constructor returned: look at the program's input, options and messages.",
    .explain = explain,
};
