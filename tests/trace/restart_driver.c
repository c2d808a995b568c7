/* restart_driver STOPS COMMAND...: stops the command's process every few milliseconds, as a
 * snapshot does, and lets go of it at the stop of that number. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/restart/restart.h"

/* Gives the signal to resume with, or -1 to let go. */
static int handle_stop(struct restart *restart, pid_t child, int status)
{
    struct registers registers;
    int signal = status >> 16 ? 0 : WSTOPSIG(status);
    if (signal == (SIGTRAP | 0x80)) {
        restart_on_system_call_stop(restart, child);
        return 0;
    }
    registers_get(child, &registers);
    return restart_begin(restart, child, PTRACE_O_TRACESYSGOOD, &registers) ? signal : -1;
}

int main(int argc, char **argv)
{
    struct restart restart = {0};
    int status = 0, signal = 0;
    pid_t child;
    if (argc < 3 || posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ) ||
        ptrace(PTRACE_SEIZE, child, NULL, PTRACE_O_TRACESYSGOOD))
        return 125;
    for (long stops = strtol(argv[1], NULL, 10); signal >= 0;) {
        siginfo_t event = {0};
        usleep(5000);
        waitid(P_PID, child, &event, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
        if (!event.si_pid)
            ptrace(PTRACE_INTERRUPT, child, NULL, NULL);
        if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
            return WEXITSTATUS(status);
        signal = handle_stop(&restart, child, status);
        if (--stops <= 0 && restart_release(&restart, child))
            break;
        ptrace(restart_is_active(&restart) ? PTRACE_SYSCALL : PTRACE_CONT, child, NULL, signal);
    }
    ptrace(PTRACE_DETACH, child, NULL, NULL);
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 125;
}
