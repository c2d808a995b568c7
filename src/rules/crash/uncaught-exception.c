/* std::terminate, called for an exception that nothing caught. */
#include "base/text.h"
#include "rules/crash/cause.h"

enum route { ROUTE_UNSEEN, ROUTE_THROWN, ROUTE_RETHROWN };

/* The stack is left as it was at the throw, unless a catch or a noexcept has unwound it. */
static enum route route_of(const struct process *process, const struct frame **thrower)
{
    enum route route = ROUTE_UNSEEN;
    *thrower = fault_frame(process);
    vec_each (frame, &process->backtrace) {
        if (route && frame->object && !frame->in_runtime) {
            *thrower = frame;
            break;
        }
        if (!route && text_equal(frame->function, "__cxa_throw"))
            route = ROUTE_THROWN;
        else if (!route && (text_starts(frame->function, "__cxa_rethrow") ||
                            text_starts(frame->function, "std::rethrow_exception")))
            route = ROUTE_RETHROWN;
    }
    return route;
}

static void tell_route(struct arena *arena, struct finding *finding, enum route route)
{
    if (route == ROUTE_RETHROWN)
        finding_evidence(arena, finding,
                         "It was caught and thrown again here; the first throw's frames are gone.");
    else if (route == ROUTE_UNSEEN)
        finding_evidence(arena, finding,
                         "The throw is not to be seen on the stack: it may have been further in, "
                         "under a noexcept function, a destructor or a catch.");
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct exception *exception = &process->crash.exception;
    const struct frame *thrower;
    if (!cause_may_be_named(process) || !exception->type)
        return false;
    enum route route = route_of(process, &thrower);
    const char *place = thrower ? frame_words(arena, thrower) : cause_place(inquiry);
    finding_summary(arena, finding, "nothing caught the %s %s %s",
                    cause_name(arena, exception->type), route ? "thrown in" : "that reached",
                    place);
    finding_evidence(arena, finding, "std::terminate was called for %s",
                     cause_exception_words(arena, exception));
    tell_route(arena, finding, route);
    cause_tell_place(inquiry, finding);
    fault_fix_constructor(inquiry, finding);
    finding_fix(arena, finding, "remove the reason for the throw, or catch the exception%s",
                fault_in_start_up(process)
                    ? " within the constructor: no try block of the program's can reach it"
                    : "");
    fault_fix_by_debugging(inquiry, finding);
    return true;
}

const struct rule rule_uncaught_exception = {
    .id = "uncaught-exception",
    .rank = RANK_FAULT,
    .summary = "a C++ exception was thrown and nothing caught it",
    .explanation =
        "The C++ runtime called std::terminate, because an exception had no handler, or left a "
        "noexcept function, a destructor or a thread. One that leaves the constructor of a global "
        "object ends the program before main, whatever main would have caught.\n"
        "The type and the text of what() are read from the process's memory, so they are known "
        "even if standard error was lost. A what() that builds its text when called is left out.",
    .explain = explain,
};
