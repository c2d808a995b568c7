/* PTRACE_SEIZE stops nothing, and the kernel undoes it if we are killed. */
#include "trace/attach.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/image.h"
#include "target/memory.h"
#include "trace/exec/leak_checker.h"

enum { LIST_LIMIT = 8 << 20 };

static struct strings read_list(struct arena *arena, pid_t pid, const char *name)
{
    return file_read_strings(arena, proc_path(arena, pid, name), LIST_LIMIT);
}

struct description {
    struct process process;
    const char *leak_checker;
};

/* Even the arguments can keep us waiting, for the lock on the process's mappings. */
static void describe(struct arena *arena, void *state)
{
    AUTO_BINARY(binary);
    struct description *description = state;
    struct process *process = &description->process;
    pid_t pid = process->pid;
    process->arguments = read_list(arena, pid, "cmdline");
    process->private_environment = read_list(arena, pid, "environ");
    process->root = proc_root(arena, pid);
    if (!binary_open(&binary, proc_path(arena, pid, "exe"), NULL))
        return;
    binary.root = process->root;
    image_describe(arena, &binary, &process->image, NULL);
    description->leak_checker = leak_checker_obstacle(process, &binary, false);
}

/* Returns why it must not be traced to its end, or NULL. */
static const char *identify(struct tracee *tracee)
{
    static const struct worker_part reading = {.what = "its arguments and its file"};
    struct arena *arena = &tracee->arena;
    struct process *process = &tracee->process;
    pid_t pid = process->pid;
    const char *exe = proc_link(arena, pid, "exe"), *name = proc_name(arena, pid);
    process->path = exe ? memory_without_deleted_mark(arena, exe) : name ? name : "(unknown)";
    process->directory = proc_link(arena, pid, "cwd");
    process->limits = proc_limits(pid);
    process->outcome.stage = STAGE_LOAD;
    struct description description = {.process = *process};
    struct worker worker = {.step = describe,
                            .arena = arena,
                            .state = &description,
                            .state_size = sizeof description,
                            .whole = &reading};
    worker_run(&worker);
    *process = description.process;
    vec_each (what, &worker.left_out)
        tracee_note_unseen(tracee, *what);
    return description.leak_checker;
}

/* Until no thread is new: one that we do not hold yet may start another. Returns an errno or 0. */
static int seize_threads(struct tracer *tracer, struct tracee *tracee)
{
    SCRATCH_ARENA(scratch);
    int refusal = ESRCH;
    bool any = false;
    for (bool news = true; news;) {
        struct numbers ids = file_list_numbers(&scratch, proc_path(&scratch, tracer->top, "task"));
        news = false;
        vec_each (id, &ids) {
            struct thread *thread = tracer_thread(tracer, *id);
            if (thread && thread->traced)
                continue;
            if (ptrace(PTRACE_SEIZE, *id, NULL, tracee->ptrace_options)) {
                refusal = errno;
                continue;
            }
            (thread ? thread : tracer_add_thread(tracer, *id, tracee))->traced = any = true;
            news = !tracer->one_snapshot;
        }
    }
    return any ? 0 : refusal;
}

bool attach_process(struct tracer *tracer)
{
    const struct trace_request *request = tracer->request;
    struct proc_status status;
    if (!tracer->has_proc)
        return error_set(tracer->error, "--pid needs /proc, mounted for this pid namespace");
    if (!proc_status(request->pid, &status))
        return error_set(tracer->error, "there is no process %d on this node", request->pid);
    if (status.process == getpid())
        return error_set(tracer->error, "process %d is cudiag itself", request->pid);
    struct tracee *tracee = tracee_create(tracer, status.process, status.parent);
    struct process *process = &tracee->process;
    tracer->top = tracer->evidence->pid = status.process;
    tracer_add_thread(tracer, tracer->top, tracee)->traced = false;
    if (status.state == 'Z' &&
        file_list_numbers(&tracee->arena, proc_path(&tracee->arena, tracer->top, "task")).count < 2)
        return error_set(tracer->error, "process %d has ended, and its parent has not collected it",
                         request->pid);
    const char *obstacle = identify(tracee);
    /* The end of a process is reported through its first thread, which cannot be seized once dead.
     */
    if (status.state == 'Z')
        obstacle = "its first thread has ended";
    tracer->one_snapshot = !request->wait || obstacle;
    if (request->wait && obstacle)
        tracee_note_unseen(
            tracee, arena_printf(&tracee->arena, "its end: %s, so cudiag did not stay", obstacle));
    if (tracer->one_snapshot)
        tracee->ptrace_options = PTRACE_O_TRACESYSGOOD;
    int refusal = seize_threads(tracer, tracee);
    if (refusal) {
        process->snapshot.obstacle = proc_ptrace_obstacle(&tracee->arena, tracer->top, refusal);
        process->traced = false;
        tracer->one_snapshot = true;
    }
    return true;
}
