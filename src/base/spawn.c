/* fork and exec, with a pipe that carries the reason of a failed exec. */
#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

static void place_descriptors(const int *wanted)
{
    int copies[SPAWN_DESCRIPTORS];
    for (int i = 0; i < SPAWN_DESCRIPTORS; i++) {
        int source = wanted[i] ? wanted[i] : open("/dev/null", O_RDWR | O_CLOEXEC);
        copies[i] = fcntl(source, F_DUPFD_CLOEXEC, SPAWN_DESCRIPTORS);
    }
    for (int i = 0; i < SPAWN_DESCRIPTORS; i++)
        dup2(copies[i], i);
}

static _Noreturn void exec_child(const struct spawn *spawn, int errno_pipe)
{
    sigset_t none;
    sigemptyset(&none);
    errno_pipe = fcntl(errno_pipe, F_DUPFD_CLOEXEC, SPAWN_DESCRIPTORS);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    place_descriptors(spawn->descriptors);
    if (!spawn->directory || chdir(spawn->directory) == 0)
        execvpe(spawn->argv[0], spawn->argv, spawn->environment ? spawn->environment : environ);
    int reason = errno;
    file_write_all(errno_pipe, &reason, sizeof reason);
    _exit(127);
}

bool spawn_start(const struct spawn *spawn, pid_t *pid, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return error_set(error, "cannot start %s: %m", spawn->argv[0]);
    AUTO_CLOSE int errno_pipe = ends[0];
    *pid = fork();
    if (*pid == 0)
        exec_child(spawn, ends[1]);
    int reason = errno;
    close(ends[1]);
    if (*pid > 0 && TEMP_FAILURE_RETRY(read(errno_pipe, &reason, sizeof reason)) <= 0)
        return true;
    if (*pid > 0)
        waitpid(*pid, NULL, 0);
    return error_set(error, "cannot start %s: %s", spawn->argv[0], strerror(reason));
}

bool spawn_wait(pid_t pid, int64_t deadline_ns, int *status)
{
    for (int64_t pause_ns = 50000;; pause_ns = MIN(2 * pause_ns, 2 * NS_PER_MS)) {
        if (waitpid(pid, status, WNOHANG) == pid)
            return true;
        if (clock_now_ns() >= deadline_ns)
            return false;
        clock_sleep(pause_ns);
    }
}

void spawn_kill(pid_t pid)
{
    int status;
    kill(-pid, SIGKILL);
    spawn_wait(pid, clock_now_ns() + NS_PER_S, &status);
}

bool spawn_capture_begin(struct spawn spawn, struct capture *capture, struct error *error)
{
    *capture = (struct capture){
        .streams = {memfd_create("cudiag", MFD_CLOEXEC), memfd_create("cudiag", MFD_CLOEXEC)}};
    memcpy(spawn.descriptors + STDOUT_FILENO, capture->streams, sizeof capture->streams);
    if (capture->streams[0] < 0 || capture->streams[1] < 0)
        error_set(error, "cannot start %s: %m", spawn.argv[0]);
    else if (spawn_start(&spawn, &capture->pid, error))
        return true;
    file_close(&capture->streams[0]);
    file_close(&capture->streams[1]);
    return false;
}

static const char *take_stream(struct arena *arena, int stream)
{
    enum { CAPTURE_LIMIT = 1 << 30 };
    AUTO_CLOSE int fd = stream;
    const char *text = lseek(fd, 0, SEEK_SET) ? NULL : file_read_fd(arena, fd, CAPTURE_LIMIT, NULL);
    return text ? text : "";
}

void spawn_capture_end(struct arena *arena, struct capture *capture, int64_t deadline_ns)
{
    capture->is_late = !spawn_wait(capture->pid, deadline_ns, &capture->status);
    capture->errors = take_stream(arena, capture->streams[1]);
    if (capture->is_late) {
        kill(capture->pid, SIGTERM);
        if (!spawn_wait(capture->pid, deadline_ns + NS_PER_S, &capture->status))
            spawn_kill(capture->pid);
        capture->status = SIGTERM;
    }
    capture->text = take_stream(arena, capture->streams[0]);
}
