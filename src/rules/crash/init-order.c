/* A constructor used a global whose own constructor had yet to run. */
#include <signal.h>

#include "base/text.h"
#include "rules/crash/cause.h"

/* An index into a null array can land well away from address 0, and so can a step back from it. */
enum { NEAR_NULL = 16 << 20 };

static bool is_tied(const struct process *process)
{
    const struct fault *fault = &process->fault;
    uint64_t below = process->image.bits == 32 ? (uint32_t)-fault->address : -fault->address;
    switch (process->crash.early_use.tie) {
    case TIED_POINTER:
        return fault->code != SI_KERNEL && (fault->address < NEAR_NULL || below < NEAR_NULL);
    case TIED_NUMBER:
        return fault->signal == SIGFPE;
    default:
        return process->crash.early_use.tie == TIED_DECISION;
    }
}

static const char *builder_words(struct context *it, const struct early_use *use)
{
    if (use->same_constructor)
        return "the same constructor further on: it is defined later in the same source file";
    return arena_printf(it->arena, "the constructor %s of %s, which had not run yet",
                        brief_symbol(it, use->constructor), path_base(use->object));
}

static void advise(struct context *it)
{
    const struct process *process = it->process;
    const struct early_use *use = &process->crash.early_use;
    const char *user = process->culprit.known ? process->culprit.constructor.object : use->object;
    if (use->same_constructor)
        add_fix(it, "move its definition above that of the global that uses it");
    else if (text_equal(user, use->object))
        add_fix(it, "link the file that defines it ahead of the one that uses it, or give it an "
                    "earlier init_priority");
    else if (!text_equal(use->object, process->path))
        add_fix(it, "link %s against %s: the loader initialises a library's dependencies first",
                path_base(user), path_base(use->object));
    add_fix(it, "to be safe in any order, make %s a static inside a function that returns it",
            brief_symbol(it, use->variable));
}

static bool check(struct context *it)
{
    const struct process *process = it->process;
    const struct early_use *use = &process->crash.early_use;
    bool tied = it->question == ASK_FAILURE;
    if (!cause_may_be_named(process) || !use->variable || is_tied(process) != tied)
        return false;
    const char *variable = brief_symbol(it, use->variable);
    set_summary(it, "%s %s %s before it was constructed", culprit_words(it->arena, process),
                tied ? "used" : "may have read", variable);
    if (tied) {
        add_evidence(it, "%s is set up by %s.", variable, builder_words(it, use));
        add_evidence(it, "%s from it, while it still held zeros.", cause_tie_words(use->tie));
        cause_describe_symptom(it);
    } else {
        add_evidence(it, "It is set up by %s. Nothing ties it to the failure.",
                     builder_words(it, use));
    }
    add_key_fact(it, "symbol", use->variable);
    if (!text_equal(use->object, it->finding.subject))
        add_fact(it, "other_path", use->object);
    advise(it);
    return true;
}

const struct rule rule_init_order = {
    .id = "init-order",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_INIT_ORDER,
    .actor = ACTOR_DEVELOPER,
    .facts = "call constructor found_by other_path symbol",
    .summary = "a constructor used a global that had not been constructed yet",
    .explanation =
        "Globals are constructed in the order of their definitions within a source file, in link "
        "order between files, and dependencies first between libraries. Until its turn, a global "
        "holds zeros. So a program can work for years, and crash when its link line changes.\n"
        "cudiag retraces the code that led to the fault. The verdict needs the bad pointer, the "
        "zero divisor or the test before an abort to come from a global that a constructor still "
        "to run would have set. If such a global was only read on the way, this is a warning.",
};
