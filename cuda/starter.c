/* cudiag-starter makes the program's process on behalf of cudiag, which is static, by a fork that
 * preloaded libraries can see. See src/trace/starter.c. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/starter_wire.h"

/* A tool's wrappers would report this as the end of cudiag, in whose name we speak to it. */
static void leave_unseen(int status)
{
    syscall(SYS_exit_group, status);
}

static int number(char **argv, enum starter_argument which)
{
    return (int)strtol(argv[which], NULL, 10);
}

static int become_program(char **argv)
{
    int gate = number(argv, STARTER_GATE), exec_errors = number(argv, STARTER_EXEC_ERRORS);
    char go;
    close(number(argv, STARTER_REPLY));
    if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
        leave_unseen(1);
    close(gate);
    fcntl(exec_errors, F_SETFD, FD_CLOEXEC);
    (number(argv, STARTER_IS_TEXT) ? execvp : execv)(argv[STARTER_PATH],
                                                     argv + STARTER_PROGRAM_ARGUMENTS);
    int reason = errno;
    return write(exec_errors, &reason, sizeof reason) > 0 && reason == ENOENT ? 127 : 126;
}

int main(int argc, char **argv)
{
    if (argc <= STARTER_PROGRAM_ARGUMENTS) {
        fputs(STARTER_NAME " is a part of cudiag, and is not run by itself\n", stderr);
        return 2;
    }
    pid_t pid = fork();
    if (pid == 0)
        _exit(become_program(argv));
    leave_unseen(pid < 0 || write(number(argv, STARTER_REPLY), &pid, sizeof pid) < 0);
}
