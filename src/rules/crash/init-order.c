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

static const char *builder_words(struct arena *arena, const struct early_use *use)
{
    if (use->same_constructor)
        return "the same constructor further on: it is defined later in the same source file";
    return arena_printf(arena, "the constructor %s of %s, which had not run yet",
                        cause_name(arena, use->constructor), path_base(use->object));
}

static void advise(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct early_use *use = &process->crash.early_use;
    const char *user = process->culprit.known ? process->culprit.constructor.object : use->object;
    if (use->same_constructor)
        finding_fix(arena, finding, "move its definition above that of the global that uses it");
    else if (text_equal(user, use->object))
        finding_fix(arena, finding,
                    "link the file that defines it ahead of the one that uses it, or give it an "
                    "earlier init_priority");
    else if (!text_equal(use->object, process->path))
        finding_fix(arena, finding,
                    "link %s against %s: the loader initialises a library's dependencies first",
                    path_base(user), path_base(use->object));
    finding_fix(arena, finding,
                "to be safe in any order, make %s a static inside a function that returns it",
                cause_name(arena, use->variable));
}

static bool is_suspected(const struct process *process)
{
    return cause_may_be_named(process) && process->crash.early_use.variable;
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct early_use *use = &inquiry->process->crash.early_use;
    if (!is_suspected(inquiry->process) || !is_tied(inquiry->process))
        return false;
    const char *variable = cause_name(arena, use->variable);
    finding_summary(arena, finding, "%s used %s before it was constructed",
                    fault_constructor_words(arena, inquiry->process), variable);
    finding_evidence(arena, finding, "%s is set up by %s.", variable, builder_words(arena, use));
    finding_evidence(arena, finding, "%s from it, while it still held zeros.",
                     cause_tie_words(use->tie));
    cause_tell_symptom(inquiry, finding);
    advise(inquiry, finding);
    return true;
}

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct early_use *use = &inquiry->process->crash.early_use;
    if (!is_suspected(inquiry->process) || is_tied(inquiry->process))
        return false;
    finding_summary(arena, finding, "%s may have read %s before it was constructed",
                    fault_constructor_words(arena, inquiry->process),
                    cause_name(arena, use->variable));
    finding_evidence(arena, finding, "It is set up by %s. Nothing ties it to the failure.",
                     builder_words(arena, use));
    advise(inquiry, finding);
    return true;
}

const struct rule rule_init_order = {
    .id = "init-order",
    .rank = RANK_INIT_ORDER,
    .summary = "a constructor used a global that had not been constructed yet",
    .explanation =
        "Globals are constructed in the order of their definitions within a source file, in link "
        "order between files, and dependencies first between libraries. Until its turn, a global "
        "holds zeros. So a program can work for years, and crash when its link line changes.\n"
        "cudiag retraces the code that led to the fault. The verdict needs the bad pointer, the "
        "zero divisor or the test before an abort to come from a global that a constructor still "
        "to run would have set. If such a global was only read on the way, this is a warning.",
    .explain = explain,
    .warn = warn,
};
