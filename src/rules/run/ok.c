/* The verdict when no other rule has one. */
#include "base/text.h"
#include "rules/writers.h"

static const char *live_words(const struct process *process)
{
    if (process->snapshot.threads.count &&
        process->snapshot.threads.at[0].activity == ACTIVITY_STOPPED)
        return "stopped by a signal, and waits for SIGCONT";
    if (process_is_starting(process))
        return "running constructors, and making progress";
    return process->outcome.stage_assumed ? "running, with no sign of being stuck in start-up"
                                          : "past start-up, and running";
}

static bool check(struct context *it)
{
    const struct evidence *evidence = it->evidence;
    const struct process *process = it->process;
    it->key_omits_subject = true;
    if (evidence->mode == MODE_SCAN)
        set_summary(it,
                    evidence->scan.checked
                        ? "nothing in the files should keep those that were checked from loading"
                        : "no program or library was checked");
    else if (!process)
        set_summary(it, evidence->mode != MODE_PROBE ? "no link mode failed"
                        : evidence->probe.full
                            ? "the CUDA stack works, and no check of a GPU failed"
                            : "the CUDA stack works");
    else if (evidence->mode == MODE_NO_RUN)
        set_summary(it, "nothing in the files should keep %s from loading%s%s", evidence->program,
                    evidence->other_node.name ? " on " : "",
                    evidence->other_node.name ? evidence->other_node.name : "");
    else if (evidence->mode == MODE_CORE)
        set_summary(it,
                    "%s had not crashed when its core was taken; a core cannot show whether it "
                    "was making progress",
                    evidence->program);
    else if (process->outcome.ending == ENDING_UNSEEN)
        set_summary(it, "%s is %s", evidence->program, live_words(process));
    else
        set_summary(it, "%s %s", evidence->program, outcome_words(it->arena, &process->outcome));
    return true;
}

const struct rule rule_ok = {
    .id = "ok",
    .check = check,
    .questions = ASK_DEFAULT,
    .precedence = PRECEDENCE_UNSPECIFIC,
    .actor = ACTOR_USER,
    .summary = "the program succeeded",
    .explanation = "The program exited with status 0, or reached main under --stop-at=main. In the "
                   "modes that run no program, none of the checks that were made failed.\n"
                   "It says nothing of what the report lists as not seen or as skipped.",
};
