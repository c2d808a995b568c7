/* The kernel sets WCOREDUMP only for a process that it has begun to dump. So cudiag dumps one page
 * into a private folder, which a child then removes. That child is our tracer, because a parent
 * learns of a traced process's end only when the tracer has left: by then the folder is gone. */
#include "cli/ending.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

/* Not $TMPDIR, which may be on a server that does not answer. */
#define FOLDER_TEMPLATE "/dev/shm/cudiag-core-XXXXXX"

/* A handler, behind a pipe (|) or a socket (@), would file a crash of cudiag. A pattern with a
 * folder in it may name the program's own core file. */
static bool cores_go_to_working_folder(void)
{
    SCRATCH_ARENA(scratch);
    const char *pattern = file_read(&scratch, "/proc/sys/kernel/core_pattern", PATH_MAX, NULL);
    return pattern && !strchr("|@", *pattern) && !strchr(pattern, '/');
}

static void await_death(pid_t tracee)
{
    siginfo_t info;
    while (waitid(P_PID, tracee, &info, WEXITED | WNOWAIT | __WALL) == 0 &&
           info.si_code == CLD_TRAPPED)
        ptrace(PTRACE_CONT, tracee, NULL, (long)(info.si_status < NSIG ? info.si_status : 0));
}

static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

static _Noreturn void lend_folder(pid_t parent, int answer)
{
    char folder[] = FOLDER_TEMPLATE;
    setpgid(0, 0);
    if (ptrace(PTRACE_SEIZE, parent, NULL, NULL) == 0 && mkdtemp(folder)) {
        file_write_all(answer, folder, sizeof folder);
        await_death(parent);
        remove_folder(folder);
    }
    _exit(0);
}

static bool enter_private_folder(void)
{
    char folder[sizeof FOLDER_TEMPLATE];
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    AUTO_CLOSE int answer = ends[0];
    pid_t self = getpid();
    prctl(PR_SET_PTRACER, self); /* Yama then admits our descendants */
    if (fork() == 0)
        lend_folder(self, ends[1]);
    close(ends[1]);
    return read(answer, folder, sizeof folder) == sizeof folder && chdir(folder) == 0;
}

static bool prepare_dump(void)
{
    rlim_t page = getpagesize(); /* under a lower limit, the kernel does not begin */
    /* The end of pid 1 would kill the child before it has cleaned up. */
    return getpid() != 1 && cores_go_to_working_folder() &&
           setrlimit(RLIMIT_CORE, &(struct rlimit){page, page}) == 0 && enter_private_folder();
}

void ending_by_signal(const struct outcome *outcome)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    if (!outcome->core_dumped || !prepare_dump()) {
        /* A core handler behind a pipe ignores the limit, but not this. */
        prctl(PR_SET_DUMPABLE, 0);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    }
    signal(outcome->signal, SIG_DFL);
    sigdelset(&signals, outcome->signal);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    kill(getpid(), outcome->signal);
}
