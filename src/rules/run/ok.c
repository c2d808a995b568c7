/* The verdict when no other rule has one. */
#include "base/text.h"
#include "model/rule.h"

static const char *live_words(const struct process *process)
{
    if (process->stall.threads.count && process->stall.threads.at[0].activity == ACTIVITY_STOPPED)
        return "stopped by a signal, and waits for SIGCONT";
    if (process_is_starting(process))
        return "running constructors, and making progress";
    return process->outcome.stage_assumed ? "running, with no sign of being stuck in start-up"
                                          : "past start-up, and running";
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct evidence *evidence = inquiry->evidence;
    const struct process *process = inquiry->process;
    if (!process)
        finding_summary(arena, finding,
                        evidence->mode == MODE_PROBE ? "the CUDA stack works"
                                                     : "no link mode failed");
    else if (evidence->mode == MODE_NO_RUN)
        finding_summary(arena, finding, "nothing in the files should keep %s from loading%s%s",
                        evidence->program, evidence->other_node.name ? " on " : "",
                        evidence->other_node.name ? evidence->other_node.name : "");
    else if (process->outcome.ending == ENDING_UNSEEN)
        finding_summary(arena, finding, "%s is %s", evidence->program, live_words(process));
    else
        finding_summary(arena, finding, "%s %s", evidence->program,
                        outcome_words(arena, &process->outcome));
    return true;
}

const struct rule rule_ok = {
    .id = "ok",
    .rank = RANK_UNSPECIFIC,
    .summary = "the program succeeded",
    .explanation =
        "The program exited with status 0, or reached main under --stop-at=main. In the modes "
        "that run no program, none of the checks that were made failed.\n"
        "It says nothing of what the report lists as not seen or as skipped.",
    .explain = explain,
};
