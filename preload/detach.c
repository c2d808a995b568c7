/* Asks the supervisor to let go, where the program needs ptrace for itself. */
#include <sys/ptrace.h>

#include "auditor.h"

/* HeapLeakChecker::IsActive(), which libtcmalloc_minimal lacks. */
#define HEAP_CHECKER_SYMBOL "_ZN15HeapLeakChecker8IsActiveEv"

/* A second request would reach the program's own handler. */
static bool has_leak_checker;

/* A thread has one tracer only. Licence checks use this call to look for one. */
void before_ptrace(struct call *call)
{
    if ((int)call->arguments[0] == PTRACE_TRACEME && log_has_flag(WIRE_TRACED) && !has_leak_checker)
        request_send(WIRE_DETACH, WIRE_OTHER_TRACER);
}

static bool has_active_heap_checker(const struct loaded *object)
{
    const char *mode = loader_symbol(object, HEAP_CHECKER_SYMBOL)
                           ? stack_variable(HEAP_CHECKER_VARIABLE "=")
                           : NULL;
    return mode && *mode;
}

/* Without a log we cannot know of a tracer, but that is only before the program has any handler.
 * A run that ends at main ends before the check. */
void detach_notice(const struct loaded *object)
{
    if (has_leak_checker || (log_is_open() && !log_has_flag(WIRE_TRACED)) ||
        log_has_flag(WIRE_STOP_AT_MAIN))
        return;
    bool is_sanitizer = loader_symbol(object, LEAK_SANITIZER_SYMBOL);
    has_leak_checker = is_sanitizer || has_active_heap_checker(object);
    if (has_leak_checker)
        request_send(WIRE_DETACH, is_sanitizer ? WIRE_LEAK_SANITIZER : WIRE_HEAP_CHECKER);
}
