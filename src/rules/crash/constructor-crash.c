/* A fault while a constructor or an IFUNC resolver was running. */
#include "base/text.h"
#include "rules/crash/fault.h"

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct culprit *culprit = &process->culprit;
    bool resolver = culprit->known && culprit->constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER;
    if (!fault_in_start_up(process) ||
        !(resolver ? fault_is_own(process) : fault_is_accident(process)))
        return false;
    finding_summary(
        arena, finding,
        culprit->on_other_thread ? "a thread crashed during %s, with %s" : "%s crashed with %s",
        fault_constructor_words(arena, process), text_signal(arena, process->fault.signal));
    fault_tell(inquiry, finding);
    if (culprit->known && !culprit->on_other_thread)
        finding->subject = culprit->constructor.object;
    if (resolver)
        finding_fix(
            arena, finding,
            "make the resolver self-contained: it can run before any constructor, and before "
            "the functions that it calls are relocated");
    fault_fix_constructor(inquiry, finding);
    fault_fix_by_debugging(inquiry, finding);
    return true;
}

const struct rule rule_constructor_crash = {
    .id = "constructor-crash",
    .rank = RANK_CONSTRUCTOR,
    .summary = "a constructor or IFUNC resolver faulted",
    .explanation = "Libraries and programs run code before main, and plug-ins run it inside "
                   "dlopen: the constructors of "
                   "C++ globals, functions marked as constructors, and IFUNC resolvers, which "
                   "choose a function for the CPU. "
                   "One of these faulted, or another thread did while it ran.\n"
                   "The report names the constructor and its object. The innermost frame may lie "
                   "in another library, which "
                   "is often only the victim of a bad argument. Common causes are an unset "
                   "environment variable, a missing "
                   "file, and a library in LD_PRELOAD.",
    .explain = explain,
};
