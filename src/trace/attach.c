/* PTRACE_SEIZE stops nothing, and the kernel undoes it if we are killed. */
#include "trace/attach.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/image.h"
#include "target/memory.h"
#include "trace/exec/leak_checker.h"
#include "trace/thread.h"

enum { PROCESS_LIMIT = 1000 };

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
    process->arguments = proc_list(arena, pid, "cmdline");
    process->private_environment = proc_list(arena, pid, "environ");
    process->root = proc_root(arena, pid, NULL);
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
        struct numbers ids =
            file_list_numbers(&scratch, proc_path(&scratch, tracee->process.pid, "task"));
        news = false;
        vec_each (id, &ids) {
            struct thread *thread = tracer_thread(tracer, *id);
            any |= thread && thread->traced;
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

static bool has_ended(pid_t pid)
{
    struct proc_status status;
    return !proc_status(pid, &status) || (status.state == 'Z' && status.threads < 2);
}

static struct tracee *add_process(struct tracer *tracer, const struct proc_status *status)
{
    struct tracee *tracee = tracee_create(tracer, status->process, status->parent);
    tracer_add_thread(tracer, status->process, tracee)->traced = false;
    tracee_let_go_for_now(tracee);
    return tracee;
}

/* cudiag may itself be among them, and has no child but its workers. */
static void add_descendants(struct tracer *tracer)
{
    SCRATCH_ARENA(scratch);
    struct numbers pids = {0};
    struct proc_status status;
    vec_add(&scratch, &pids, tracer->top);
    vec_each (pid, &tracer->request->other_pids)
        vec_add(&scratch, &pids, *pid);
    proc_add_descendants(&scratch, &pids);
    if (pids.count > PROCESS_LIMIT) {
        vec_add(tracer->arena, &tracer->evidence->unseen,
                arena_printf(tracer->arena, "%zu more descendants", pids.count - PROCESS_LIMIT));
        pids.count = PROCESS_LIMIT;
    }
    vec_each (pid, &pids)
        if (*pid != getpid() && !tracer_thread(tracer, *pid) && !has_ended(*pid) &&
            proc_status(*pid, &status))
            identify(add_process(tracer, &status));
}

/* Its parent has taken its status. The top process of a run is our own child. */
static void forget(struct tracer *tracer, struct tracee *tracee)
{
    pid_t pid = tracee->process.pid;
    if (pid == tracer->top && !tracer->request->pid)
        return;
    tracee_note_unseen(tracee, "its end, which came while it was not traced");
    tracee_finish(tracer, tracee, ENDING_UNSEEN, 0);
    if (pid != tracer->top && tracer_thread(tracer, pid))
        tracer_remove_thread(tracer, tracer_thread(tracer, pid));
}

static void seize(struct tracer *tracer, struct tracee *tracee)
{
    struct process *process = &tracee->process;
    tracee->released = tracee->returns = false;
    if (tracer->one_snapshot)
        tracee->ptrace_options = PTRACE_O_TRACESYSGOOD;
    int refusal = seize_threads(tracer, tracee);
    if (!refusal)
        return;
    if (has_ended(process->pid))
        return forget(tracer, tracee);
    const char *obstacle = proc_ptrace_obstacle(&tracee->arena, process->pid, refusal);
    process->traced = false;
    if (tracer->request->pid)
        process->snapshot.obstacle = obstacle;
    else
        tracee_let_go(tracee, "backtraces and later children", obstacle);
}

void attach_seize(struct tracer *tracer, bool (*is_wanted)(const struct tracee *tracee))
{
    for (struct tracee *tracee = TAILQ_FIRST(&tracer->tracees), *next; tracee; tracee = next) {
        next = TAILQ_NEXT(tracee, link);
        if (tracee->returns && (!is_wanted || is_wanted(tracee)))
            seize(tracer, tracee);
    }
}

bool attach_processes(struct tracer *tracer)
{
    const struct trace_request *request = tracer->request;
    struct proc_status status;
    if (!tracer->has_proc)
        return error_set(tracer->error, "--pid needs /proc, mounted for this pid namespace");
    if (!proc_status(request->pid, &status))
        return error_set(tracer->error, "there is no process %d on this node", request->pid);
    if (status.process == getpid())
        return error_set(tracer->error, "process %d is cudiag itself", request->pid);
    struct tracee *tracee = add_process(tracer, &status);
    tracer->top = tracer->evidence->pid = status.process;
    if (has_ended(tracer->top))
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
    if (!request->wait)
        add_descendants(tracer);
    if (!tracer->one_snapshot)
        seize(tracer, tracee);
    tracer->one_snapshot |= !tracee->process.traced;
    return true;
}
