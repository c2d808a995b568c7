/* Reads from cudiag-probe without ever blocking past the deadline of its step. */
#include "gpu/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* A process that the driver forked may hold the pipes open after the probe has died. */
enum { DEATH_CHECK_MS = 50, EXIT_CHECK_MS = 1 };
/* NVML answers in milliseconds, and the probe can do without it. */
#define NVML_LIMIT_NS (10 * NS_PER_S)

static void hang_up(int *fd)
{
    file_close(fd);
    *fd = -1;
}

/* Returns the end to write to, or -1. Only the other end is non-blocking. */
static int open_pipe(int *reader)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *reader = ends[0];
    return ends[1];
}

bool child_start(struct child *child, struct spawn *spawn, int64_t step_limit_ns,
                 struct error *error)
{
    *child = (struct child){.step_limit_ns = step_limit_ns,
                            .allowed_ns = step_limit_ns,
                            .deadline_ns = clock_now_ns() + step_limit_ns};
    AUTO_CLOSE int records = open_pipe(&child->records);
    AUTO_CLOSE int prints = open_pipe(&child->prints);
    spawn->descriptors[STDOUT_FILENO] = spawn->descriptors[STDERR_FILENO] = prints;
    spawn->descriptors[PROBE_WIRE_FD] = records;
    if (records < 0 || prints < 0)
        error_set(error, "cannot make a pipe: %m");
    else if (spawn_start(spawn, &child->pid, error))
        return child->is_open = true;
    hang_up(&child->records);
    hang_up(&child->prints);
    return false;
}

/* Returns the number of bytes that were waiting. */
static size_t take(int *fd, void *bytes, size_t size)
{
    ssize_t got = *fd < 0 ? -1 : read(*fd, bytes, size);
    if (got == 0)
        hang_up(fd);
    return got > 0 ? got : 0;
}

static bool take_prints(struct child *child)
{
    char text[2 * sizeof child->output];
    size_t kept = stpcpy(text, child->output) - text;
    size_t got = take(&child->prints, text + kept, sizeof child->output);
    text[kept + got] = 0;
    size_t size = strlen(text) + 1;
    size_t dropped = size > sizeof child->output ? size - sizeof child->output : 0;
    memcpy(child->output, text + dropped, size - dropped);
    return got > 0;
}

static void begin_step(struct child *child, const char *name)
{
    bool is_short = strcmp(name, PROBE_NVML_STEP) == 0 && child->step_limit_ns > NVML_LIMIT_NS;
    child->allowed_ns = is_short ? NVML_LIMIT_NS : child->step_limit_ns;
    child->deadline_ns = clock_now_ns() + child->allowed_ns;
}

static bool take_record(struct child *child, struct probe_record *record)
{
    if (take(&child->records, record, sizeof *record) != sizeof *record ||
        record->magic != PROBE_WIRE_MAGIC)
        return false;
    record->text[sizeof record->text - 1] = 0;
    if (record->kind == PROBE_RECORD_STEP || record->kind == PROBE_RECORD_END)
        begin_step(child, record->text);
    return true;
}

/* One that has closed its pipes is about to end. */
static void await_activity(const struct child *children, size_t count)
{
    SCRATCH_ARENA(scratch);
    struct VEC(struct pollfd) pipes = {0};
    int wait_ms = DEATH_CHECK_MS;
    for (const struct child *child = children; child < children + count; child++) {
        if (!child->is_open)
            continue;
        vec_add(&scratch, &pipes, {.fd = child->records, .events = POLLIN});
        vec_add(&scratch, &pipes, {.fd = child->prints, .events = POLLIN});
        if (child->records < 0 && child->prints < 0)
            wait_ms = EXIT_CHECK_MS;
    }
    poll(pipes.at, pipes.count, wait_ms);
}

static void finish(struct child *child)
{
    child->is_open = false;
    child->end_ns = clock_now_ns();
    if (child->hung)
        spawn_kill(child->pid);
    /* Enough to empty a full pipe, but no more: a grandchild may go on printing. */
    for (int reads = 64; reads && take_prints(child); reads--)
        continue;
    hang_up(&child->records);
    hang_up(&child->prints);
}

/* What a child has written before its end is read first. */
static bool take_news(struct child *child, struct probe_record *record)
{
    if (take_record(child, record))
        return true;
    take_prints(child);
    child->ended = child->ended || spawn_wait(child->pid, 0, &child->status);
    if (take_record(child, record))
        return true;
    child->hung = !child->ended && clock_now_ns() >= child->deadline_ns;
    if (child->ended || child->hung)
        finish(child);
    return false;
}

struct child *children_read(struct child *children, size_t count, struct probe_record *record)
{
    for (;;) {
        bool any_is_open = false;
        for (struct child *child = children; child < children + count; child++) {
            if (child->is_open && take_news(child, record))
                return child;
            any_is_open |= child->is_open;
        }
        if (!any_is_open)
            return NULL;
        await_activity(children, count);
    }
}
