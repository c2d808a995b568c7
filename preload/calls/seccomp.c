/* A seccomp filter may end the program for a system call of ours, and the strict mode even for a
 * look at the clock. So calls are watched only until the program asks for either. */
#include <sys/prctl.h>

#include "calls.h"

/* Old headers do not know these. */
enum { MODE_STRICT = 1, MODE_FILTER, SET_MODE_STRICT = 0, SET_MODE_FILTER };

static RARELY_CALLED void stop_watching(void)
{
    struct process_state *state = process_state_get();
    if (state)
        state->head.is_filtered = true;
    calls_are_watched = false;
}

/* Libraries find out what the kernel supports by requests that it must refuse. */
static void note_prctl(const uintptr_t *arguments)
{
    if ((int)arguments[0] == PR_SET_SECCOMP &&
        (arguments[1] == MODE_STRICT || (arguments[1] == MODE_FILTER && arguments[2])))
        stop_watching();
    /* The vDSO reads the time-stamp counter, which would then fault. */
    if ((int)arguments[0] == PR_SET_TSC && arguments[1] == PR_TSC_SIGSEGV)
        log_avoid_vdso();
}

void before_prctl(struct call *call)
{
    note_prctl(call->arguments);
}

ON_EVERY_CALL void before_syscall(struct call *call)
{
    const uintptr_t *arguments = call->arguments + 1;
    int number = (int)call->arguments[0], mode = (int)arguments[0];
    if (number == SYS_prctl)
        note_prctl(arguments);
    else if (number == SYSTEM_CALL_SECCOMP && ((mode == SET_MODE_STRICT && !(int)arguments[1]) ||
                                               (mode == SET_MODE_FILTER && arguments[2])))
        stop_watching();
}
