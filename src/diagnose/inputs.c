/* The auditor cannot see libc's own reads, and a pipe of ours in between would change the first
 * run. But the kernel tells inotify of each read that returns data, from a pipe, a socket or a
 * terminal.
 */
#include "diagnose/inputs.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/proc_file.h"
#include "base/text.h"

/* Our own descriptors are all close-on-exec. /dev/null and its like give the same to every run. */
static bool is_input(int fd, struct stat *status)
{
    return fd != STDOUT_FILENO && fd != STDERR_FILENO && fcntl(fd, F_GETFD) == 0 &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY && fstat(fd, status) == 0 &&
           (S_ISREG(status->st_mode) || S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode) ||
            isatty(fd));
}

static int watch_reads(struct arena *arena, struct inputs *inputs, int fd)
{
    if (!inputs->events)
        inputs->events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    return inotify_add_watch(inputs->events, arena_printf(arena, "/proc/self/fd/%d", fd),
                             IN_ACCESS);
}

void inputs_note(struct arena *arena, struct inputs *inputs, bool watches)
{
    struct numbers fds = file_list_numbers(arena, "/proc/self/fd");
    struct stat status;
    if (!fds.count)
        vec_add(arena, &fds, STDIN_FILENO);
    vec_each (fd, &fds) {
        if (*fd > STDERR_FILENO && fcntl(*fd, F_GETFD) == 0 &&
            (isatty(*fd) || (fcntl(*fd, F_GETFL) & O_ACCMODE) == O_WRONLY))
            vec_add(arena, &inputs->outputs, *fd);
        if (!is_input(*fd, &status))
            continue;
        if (S_ISREG(status.st_mode))
            vec_add(arena, &inputs->all, {*fd, lseek(*fd, 0, SEEK_CUR), -1});
        else if (watches)
            vec_add(arena, &inputs->all, {*fd, -1, watch_reads(arena, inputs, *fd)});
    }
}

void inputs_rewind(const struct inputs *inputs)
{
    vec_each (input, &inputs->all)
        if (input->start >= 0)
            lseek(input->fd, input->start, SEEK_SET);
}

static const char *input_words(struct arena *arena, int fd)
{
    struct stat status = {0};
    fstat(fd, &status);
    return arena_printf(arena, "%s, which is %s",
                        fd ? arena_printf(arena, "descriptor %d", fd) : "its standard input",
                        S_ISFIFO(status.st_mode)   ? "a pipe"
                        : S_ISSOCK(status.st_mode) ? "a socket"
                                                   : "a terminal");
}

const char *inputs_consumed(struct arena *arena, const struct inputs *inputs)
{
    struct inotify_event event = {.wd = -1};
    while (inputs->events > 0 && !(event.mask & IN_ACCESS) &&
           read(inputs->events, &event, sizeof event) == sizeof event)
        continue;
    vec_each (input, &inputs->all) {
        if (input->start < 0 && input->watch < 0)
            return arena_printf(arena, "may have read %s", input_words(arena, input->fd));
        if (input->start < 0 && input->watch == event.wd && event.mask & IN_ACCESS)
            return arena_printf(arena, "read %s", input_words(arena, input->fd));
    }
    return NULL;
}

/* Linux 6.5 and later report the copy as a read. */
static bool copy_waiting_bytes(const struct inputs *inputs, int to)
{
    struct pollfd state = {.fd = STDIN_FILENO, .events = POLLRDHUP};
    struct inotify_event event;
    bool is_whole = poll(&state, 1, 0) > 0;
    if (file_copy_pipe(STDIN_FILENO, to) > 0)
        while (read(inputs->events, &event, sizeof event) > 0)
            continue;
    return is_whole;
}

struct input_copy inputs_copy_standard(const struct inputs *inputs)
{
    struct input_copy copy = {{-1, -1}};
    vec_each (input, &inputs->all)
        if (input->fd == STDIN_FILENO && input->start < 0 && pipe2(copy.ends, O_CLOEXEC) == 0 &&
            copy_waiting_bytes(inputs, copy.ends[1])) {
            close(copy.ends[1]);
            copy.ends[1] = -1;
        }
    return copy;
}

void input_copy_close(struct input_copy *copy)
{
    file_close(&copy->ends[0]);
    file_close(&copy->ends[1]);
}
