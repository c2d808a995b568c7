/* Only the process itself can tell what it may open, so it is made to try. */
#include "trace/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "trace/exec/initial_stack.h"
#include "trace/stop_at_main.h"

static bool read_stack(struct arena *arena, const struct tracee *tracee, int memory,
                       struct initial_stack *block)
{
    return initial_stack_read(arena, arena, memory, &tracee->first_call.start, block);
}

/* Where the process has what follows the last colon of one of our variables: the log's path in the
 * last of them, and the auditor's in the one before. 0 if its stack cannot be read. */
enum our_path { LOG_PATH = 1, AUDITOR_PATH };
static uint64_t address_of(const struct tracee *tracee, int memory, enum our_path path)
{
    SCRATCH_ARENA(scratch);
    struct initial_stack block;
    if (!read_stack(&scratch, tracee, memory, &block) || block.environment.count < path)
        return 0;
    size_t index = block.environment.count - path;
    const char *variable = block.environment.at[index], *colon = strrchr(variable, ':');
    return colon ? initial_stack_variable(&block, index) + (colon + 1 - variable) : 0;
}

/* The text must be no longer than the path was at first. Returns its address, or 0. */
static uint64_t replace_path(const struct tracee *tracee, int memory, enum our_path path,
                             const char *text)
{
    uint64_t address = address_of(tracee, memory, path);
    size_t size = strlen(text) + 1;
    return address && pwrite(memory, text, size, (off_t)address) == (ssize_t)size ? address : 0;
}

static void withdraw_auditor(struct tracee *tracee, int memory, const char *note)
{
    SCRATCH_ARENA(scratch);
    struct initial_stack block;
    if (read_stack(&scratch, tracee, memory, &block))
        initial_stack_shorten(&block, tracee->process.private_environment.count);
    log_release(tracee->log);
    tracee->reader.log = tracee->log = NULL;
    tracee_note_unseen(tracee, note);
}

static void give_up(struct tracer *tracer, struct tracee *tracee, const char *note)
{
    AUTO_CLOSE int memory = proc_open_memory(tracee->process.pid);
    withdraw_auditor(tracee, memory, note);
    stop_at_main_arrange(tracer, tracee, memory);
}

static void ask(struct tracee *tracee, enum system_call call, const uint64_t arguments[3],
                void (*then)(struct tracer *, struct tracee *, int64_t))
{
    struct first_call *first = &tracee->first_call;
    first->stage = FIRST_CALL_AWAITED;
    first->call = call;
    memcpy(first->arguments, arguments, sizeof first->arguments);
    first->then = then;
}

static void on_log_tried(struct tracer *tracer, struct tracee *tracee, int64_t result)
{
    if (result != -ENOTDIR)
        give_up(tracer, tracee, "constructors: its sandbox hides the auditor");
}

/* A user can enter a sandbox only with no_new_privs set, or by a security module's rules. */
static bool may_be_sandboxed(pid_t pid)
{
    SCRATCH_ARENA(scratch);
    struct proc_status status;
    if (proc_status(pid, &status) && status.no_new_privileges)
        return true;
    const char *label = proc_text(&scratch, pid, "attr/current"),
               *ours = label ? proc_text(&scratch, getpid(), "attr/current") : NULL;
    return ours && strcmp(label, ours) != 0;
}

/* Every Landlock domain, whatever its rules, is denied the descriptors of a process outside it. The
 * loader makes the same call, so a seccomp filter allows it. O_DIRECTORY keeps it from leaving a
 * descriptor behind. */
void sandbox_check(struct tracee *tracee, int memory)
{
    pid_t pid = tracee->process.pid;
    if (!may_be_sandboxed(pid) || !registers_get(pid, &tracee->first_call.start))
        return;
    uint64_t path = address_of(tracee, memory, LOG_PATH);
    if (path)
        ask(tracee, SYSTEM_CALL_OPENAT,
            (uint64_t[3]){AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_DIRECTORY}, on_log_tried);
}

static void close_descriptors(struct tracer *tracer, struct tracee *tracee, int64_t result)
{
    struct first_call *first = &tracee->first_call;
    (void)tracer;
    (void)result;
    if (first->descriptor_count)
        ask(tracee, SYSTEM_CALL_CLOSE, (uint64_t[3]){first->descriptors[--first->descriptor_count]},
            close_descriptors);
}

static void give_up_entering(struct tracer *tracer, struct tracee *tracee, const char *note)
{
    close_descriptors(tracer, tracee, 0);
    give_up(tracer, tracee, note);
}

static void on_auditor_tried(struct tracer *tracer, struct tracee *tracee, int64_t descriptor)
{
    if (descriptor >= 0)
        ask(tracee, SYSTEM_CALL_CLOSE, (uint64_t[3]){descriptor}, NULL);
    else
        give_up_entering(tracer, tracee,
                         "constructors: it cannot open the auditor from its namespaces");
}

/* Opening the auditor shows that the loader can, also with fewer descriptors, and without the
 * capabilities that it had outside. */
static bool try_auditor(struct tracee *tracee, int memory)
{
    /* The log's path was at least as long. */
    char numbers[sizeof "/proc/1/fd/0"];
    const struct first_call *first = &tracee->first_call;
    int length = first->copies_auditor
                     ? snprintf(numbers, sizeof numbers, "%d,%d", first->descriptors[0],
                                first->descriptors[1])
                     : snprintf(numbers, sizeof numbers, "%d", first->descriptors[0]);
    if (length >= (int)sizeof numbers || !replace_path(tracee, memory, LOG_PATH, numbers))
        return false;
    ask(tracee, SYSTEM_CALL_OPENAT,
        (uint64_t[3]){AT_FDCWD, address_of(tracee, memory, AUDITOR_PATH), O_RDONLY | O_CLOEXEC},
        on_auditor_tried);
    return true;
}

static void on_memfd_made(struct tracer *tracer, struct tracee *tracee, int64_t descriptor);

/* Its name takes the place of the path that it will stand for. */
static bool ask_for_memfd(struct tracee *tracee, int memory, enum our_path path)
{
    uint64_t name =
        replace_path(tracee, memory, path, path == LOG_PATH ? LOG_MEMFD_NAME : WIRE_COPY_NAME);
    if (name)
        ask(tracee, SYSTEM_CALL_MEMFD_CREATE, (uint64_t[3]){name, LOG_MEMFD_FLAGS}, on_memfd_made);
    return name;
}

/* The first is for the log, and the second for the auditor's copy. */
static bool use_memfd(const struct tracer *tracer, struct tracee *tracee, int descriptor)
{
    SCRATCH_ARENA(scratch);
    pid_t pid = tracee->process.pid;
    AUTO_CLOSE int memory = proc_open_memory(pid);
    const char *memfd = arena_printf(&scratch, "/proc/%d/fd/%d", pid, descriptor);
    if (tracee->first_call.descriptor_count > 1)
        return auditor_file_copy(&tracer->preload, memfd) &&
               replace_path(tracee, memory, AUDITOR_PATH,
                            arena_printf(&scratch, WIRE_COPY_FOLDER "%d", descriptor)) &&
               try_auditor(tracee, memory);
    if (!log_move(tracee->log, memfd))
        return false;
    return tracee->first_call.copies_auditor ? ask_for_memfd(tracee, memory, AUDITOR_PATH)
                                             : try_auditor(tracee, memory);
}

/* What the loader prints must not land in a memfd. */
static void on_memfd_made(struct tracer *tracer, struct tracee *tracee, int64_t descriptor)
{
    struct first_call *first = &tracee->first_call;
    if (descriptor >= 0)
        first->descriptors[first->descriptor_count++] = (int)descriptor;
    if ((descriptor != STDIN_FILENO && descriptor <= STDERR_FILENO) ||
        !use_memfd(tracer, tracee, (int)descriptor))
        give_up_entering(tracer, tracee,
                         "constructors: it has no descriptor or no room for the auditor");
}

/* Filters are inherited and never removed. So a descendant with as many as we have has only ours,
 * and they have just let us make the same call. */
static bool may_call_memfd_create(const struct tracer *tracer, pid_t pid)
{
    struct proc_status theirs, ours;
    if (!proc_status(pid, &theirs) || theirs.seccomp_filters < 0)
        return false;
    return !theirs.seccomp_filters || (!tracer->request->pid && proc_status(getpid(), &ours) &&
                                       theirs.seccomp_filters == ours.seccomp_filters);
}

void sandbox_enter(struct tracer *tracer, struct tracee *tracee, int memory, bool copies_auditor)
{
    pid_t pid = tracee->process.pid;
    if (!registers_get(pid, &tracee->first_call.start))
        return;
    tracee->first_call.copies_auditor = copies_auditor;
    tracee->first_call.descriptor_count = 0;
    if (!may_call_memfd_create(tracer, pid) || !ask_for_memfd(tracee, memory, LOG_PATH))
        withdraw_auditor(tracee, memory,
                         "constructors: it has namespaces of its own and a seccomp filter");
}
