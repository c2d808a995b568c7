/* Only the process itself can tell what it may open, so it is made to try. */
#include "trace/sandbox.h"

#include <errno.h>
#include <fcntl.h>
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

/* The text must be no longer than the path. Returns its address, or 0. */
static uint64_t replace_log_path(const struct tracee *tracee, int memory, const char *text)
{
    uint64_t address = address_of(tracee, memory, LOG_PATH);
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

static void ask_to_close(struct tracee *tracee, int64_t descriptor)
{
    if (descriptor >= 0)
        ask(tracee, SYSTEM_CALL_CLOSE, (uint64_t[3]){descriptor}, NULL);
}

static void on_auditor_tried(struct tracer *tracer, struct tracee *tracee, int64_t descriptor)
{
    if (descriptor >= 0)
        return ask_to_close(tracee, descriptor);
    ask_to_close(tracee, tracee->first_call.descriptor);
    give_up(tracer, tracee, "constructors: it cannot open the auditor from its user namespace");
}

/* What the loader prints must not land in the log. Opening the auditor shows that the loader can,
 * also with one descriptor less, and without the capabilities that it had outside. */
static void on_memfd_made(struct tracer *tracer, struct tracee *tracee, int64_t descriptor)
{
    SCRATCH_ARENA(scratch);
    pid_t pid = tracee->process.pid;
    AUTO_CLOSE int memory = proc_open_memory(pid);
    const char *number = arena_printf(&scratch, "%d", (int)descriptor);
    if ((descriptor == STDIN_FILENO || descriptor > STDERR_FILENO) &&
        log_move(tracee->log, arena_printf(&scratch, "/proc/%d/fd/%s", pid, number)) &&
        replace_log_path(tracee, memory, number)) {
        tracee->first_call.descriptor = (int)descriptor;
        uint64_t auditor = address_of(tracee, memory, AUDITOR_PATH);
        return ask(tracee, SYSTEM_CALL_OPENAT,
                   (uint64_t[3]){AT_FDCWD, auditor, O_RDONLY | O_CLOEXEC}, on_auditor_tried);
    }
    ask_to_close(tracee, descriptor);
    give_up(tracer, tracee, "constructors: its user namespace has no descriptor for the auditor");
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

void sandbox_enter_user_namespace(struct tracer *tracer, struct tracee *tracee, int memory)
{
    pid_t pid = tracee->process.pid;
    if (!registers_get(pid, &tracee->first_call.start))
        return;
    uint64_t name =
        may_call_memfd_create(tracer, pid) ? replace_log_path(tracee, memory, LOG_MEMFD_NAME) : 0;
    if (name)
        ask(tracee, SYSTEM_CALL_MEMFD_CREATE, (uint64_t[3]){name, LOG_MEMFD_FLAGS}, on_memfd_made);
    else
        withdraw_auditor(tracee, memory,
                         "constructors: it has a user namespace of its own and a seccomp filter");
}
