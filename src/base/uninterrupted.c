/* The copy leaves our process group, and sends no SIGCHLD: the user may have that ignored. */
#include "base/uninterrupted.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool uninterrupted_run(bool (*step)(const void *context), const void *context)
{
    int status;
    pid_t pid = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, 0);
    if (pid < 0)
        return step(context);
    if (pid == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        setpgid(0, 0);
        _exit(step(context) ? 0 : errno ? errno : EIO);
    }
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, __WALL)) < 0)
        return false;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return errno == 0;
}
