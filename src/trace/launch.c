/* The child waits at a gate until we have tried to attach, because the outcome decides how the
 * auditor goes in. */
#include "trace/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "trace/on_exec.h"
#include "trace/starter.h"

/* glibc takes this one over when we start a thread, and its sigaction refuses to touch it. make
 * leaves it ignored. */
enum { SIGNAL_SETXID = 33, KERNEL_MASK_SIZE = 8 };

void launch_take_signals(struct inheritance *inheritance)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inheritance->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance->on_child);
    syscall(SYS_rt_sigaction, SIGNAL_SETXID, NULL, inheritance->on_setxid, KERNEL_MASK_SIZE);
}

void launch_restore_setxid(const struct inheritance *inheritance)
{
    syscall(SYS_rt_sigaction, SIGNAL_SETXID, inheritance->on_setxid, NULL, KERNEL_MASK_SIZE);
}

static void hand_signals_back(const struct inheritance *inheritance)
{
    launch_restore_setxid(inheritance);
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
}

/* A shell runs a text file without #! as a script, and refuses a binary one. */
static bool looks_like_text(const char *path)
{
    char head[128];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = read(fd, head, sizeof head);
    const char *line_end = size > 0 ? memchr(head, '\n', size) : NULL;
    return size >= 0 && !memchr(head, 0, line_end ? line_end - head : size);
}

static void set_limits(const struct remedy *remedy)
{
    struct rlimit limit;
    vec_each (soft, &remedy->limits)
        if (getrlimit(soft->resource, &limit) == 0)
            setrlimit(soft->resource,
                      &(struct rlimit){soft->value, MAX(soft->value, limit.rlim_max)});
}

static bool arrange_process(const struct trace_request *request)
{
    for (int stream = 0; stream < 3; stream++)
        if (request->streams[stream])
            dup2(request->streams[stream], stream);
    /* Its `kill 0` and its terminal must not be the user's. */
    if (request->trial) {
        setsid();
        vec_each (fd, &request->trial->outputs)
            dup2(STDOUT_FILENO, *fd);
    }
    if (request->remedy)
        set_limits(request->remedy);
    return !request->directory || chdir(request->directory) == 0;
}

struct start {
    const struct trace_request *request;
    const struct inheritance *inheritance;
    char *const *environment, *const *shell_argv;
    int gate[2], exec_errors;
    bool by_starter;
};

static bool prepare_process(const void *context)
{
    const struct start *start = context;
    hand_signals_back(start->inheritance);
    return arrange_process(start->request);
}

static _Noreturn void become_program(const struct start *start)
{
    const struct trace_request *request = start->request;
    char go;
    close(start->gate[1]);
    if (read(start->gate[0], &go, 1) != 1)
        _exit(EXIT_OWN_FAILURE);
    if (prepare_process(start))
        execve(request->path, request->argv, start->environment);
    int reason = errno;
    if (reason == ENOEXEC && looks_like_text(request->path))
        execve(start->shell_argv[0], start->shell_argv, start->environment);
    file_write_all(start->exec_errors, &reason, sizeof reason);
    _exit(reason == ENOENT ? 127 : 126);
}

static pid_t fork_program(struct start *start)
{
    const struct trace_request *request = start->request;
    pid_t pid = starter_fork(&(struct starter_call){
        request, start->environment, start->gate, start->exec_errors,
        request->starter && looks_like_text(request->path), prepare_process, start});
    start->by_starter = pid > 0;
    if (pid == 0 && (pid = fork()) == 0)
        become_program(start);
    return pid;
}

/* Returns the child's pid; or -1, or 0 if it cannot be traced, with errno. */
static pid_t start_child(struct start *start, bool traced)
{
    if (pipe2(start->gate, O_CLOEXEC))
        return -1;
    pid_t pid = fork_program(start);
    bool denied = pid > 0 && traced &&
                  ptrace(PTRACE_SEIZE, pid, NULL, tracer_ptrace_options(start->request, false));
    int reason = errno;
    if (pid > 0 && !denied)
        file_write_all(start->gate[1], "", 1);
    close(start->gate[0]);
    close(start->gate[1]);
    if (denied)
        waitpid(pid, NULL, 0);
    errno = reason;
    return denied ? 0 : pid;
}

static char **shell_arguments(struct arena *arena, const struct trace_request *request)
{
    struct strings words = {0};
    vec_add(arena, &words, "/bin/sh");
    vec_add(arena, &words, request->path);
    for (char *const *argument = request->argv + 1; *argument; argument++)
        vec_add(arena, &words, *argument);
    return strings_array(arena, &words);
}

/* Closing any descriptor of a file drops the record locks that this process has on it. */
static bool is_locked_file(const struct numbers *locked, int fd)
{
    struct stat one, other;
    vec_each (holder, locked)
        if (fstat(fd, &one) == 0 && fstat(*holder, &other) == 0 && one.st_dev == other.st_dev &&
            one.st_ino == other.st_ino)
            return true;
    return false;
}

static bool has_record_lock(struct arena *arena, int fd)
{
    const char *info = proc_text(arena, getpid(), arena_printf(arena, "fdinfo/%d", fd));
    return info && strstr(info, " POSIX ");
}

/* Ours are all close-on-exec, so the others were inherited. */
struct numbers launch_list_descriptors(struct arena *arena)
{
    struct numbers all = file_list_numbers(arena, "/proc/self/fd"), locked = {0}, spare = {0};
    vec_each (fd, &all)
        if (fcntl(*fd, F_GETFD) == 0 && has_record_lock(arena, *fd))
            vec_add(arena, &locked, *fd);
    vec_each (fd, &all)
        if (fcntl(*fd, F_GETFD) == 0 && *fd != STDERR_FILENO && !is_locked_file(&locked, *fd))
            vec_add(arena, &spare, *fd);
    return spare;
}

void launch_hand_over_descriptors(const struct numbers *descriptors)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    vec_each (fd, descriptors)
        if (*fd < STDERR_FILENO)
            dup2(nothing, *fd);
        else
            close(*fd);
}

static pid_t start_untraced(struct tracer *tracer, struct tracee *tracee, struct start *start)
{
    const char *why = tracer->has_proc
                          ? arena_printf(tracer->arena, "ptrace is denied (%s)",
                                         proc_ptrace_obstacle(tracer->arena, getpid(), errno))
                          : "/proc is not mounted for this pid namespace";
    vec_add(
        tracer->arena, &tracer->evidence->unseen,
        arena_printf(tracer->arena, "backtraces, children and anything after an exec: %s", why));
    start->environment = on_exec_untraced(tracer, tracee);
    return tracer->failed ? 0 : start_child(start, false);
}

bool launch_program(struct tracer *tracer, const struct inheritance *inheritance, int *exec_errors)
{
    SCRATCH_ARENA(scratch);
    const struct trace_request *request = tracer->request;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
        return error_set(tracer->error, "cannot start %s: %m", request->path);
    *exec_errors = ends[0];
    AUTO_CLOSE int write_end = ends[1];
    struct start start = {request, inheritance, request->environment,
                          shell_arguments(&scratch, request), .exec_errors = write_end};
    struct tracee *tracee = tracee_create(tracer, 0, 0);
    on_exec_expected(tracer, tracee);
    pid_t pid = tracer->has_proc ? start_child(&start, true) : 0;
    if (pid == 0)
        pid = start_untraced(tracer, tracee, &start);
    if (pid < 0)
        error_set(tracer->error, "cannot start %s: %m", request->path);
    const char *unseen = starter_unseen(request, start.by_starter);
    if (unseen)
        vec_add(tracer->arena, &tracer->evidence->unseen, unseen);
    tracer->top = tracer->evidence->pid = tracee->process.pid = pid;
    tracer_add_thread(tracer, pid, tracee)->traced = tracee->process.traced;
    return pid > 0;
}

void launch_check_exec(struct tracee *tracee, int exec_errors)
{
    struct process *process = &tracee->process;
    if (read(exec_errors, &process->exec_error, sizeof process->exec_error) > 0) {
        process->outcome.stage = STAGE_EXEC;
        process->path = process_name(process);
        process->script = NULL;
        process->unseen.count = 0;
    }
}
