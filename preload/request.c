/* A request to the supervisor is a signal, at which the thread stops until it has been served. */
#include <signal.h>

#include "auditor.h"

/* SIGURG does nothing by default, should the supervisor be gone already. */
void request_send(int kind, int value)
{
    siginfo_t request = {
        .si_signo = SIGURG, .si_code = SI_QUEUE, .si_errno = kind, .si_int = value};
    uint64_t urgent = 1 << (SIGURG - 1), mask = 0;
    SYSCALL(rt_sigprocmask, SIG_UNBLOCK, (long)&urgent, (long)&mask, sizeof mask);
    SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid, 0), SYSCALL(gettid, 0), SIGURG, (long)&request);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}
