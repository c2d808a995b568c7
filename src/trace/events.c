/* There are no system-call stops: only exec, fork, exit and signals. */
#include "trace/events.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "trace/admit.h"
#include "trace/autopsy.h"

enum { LOADER_SPAN = 1 << 20, DEATH_WAIT_MS = 50 };

static void resume(const struct task *task, long signal)
{
    ptrace(PTRACE_CONT, task->id, NULL, signal);
}

static unsigned long event_message(const struct task *task)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, task->id, NULL, &message);
    return message;
}

/* The top process stays our child, so its status still comes. */
static void forget_tracee(struct job *job, struct task *task)
{
    task->traced = false;
    if (task->id == job->top)
        return;
    if (task->id == task->member->process.pid)
        member_finish(job, task->member, ENDING_UNSEEN, 0);
    job_remove_task(job, task);
}

static void on_exec(struct job *job, struct task *task)
{
    struct member *old = task->member;
    bool first = old->process.outcome.stage == STAGE_EXEC;
    /* A thread that calls exec takes over the leader's id, and its own is never reported. */
    struct task *former = job_task(job, (pid_t)event_message(task));
    if (former && former != task)
        job_remove_task(job, former);
    member_finish(job, old, ENDING_EXEC, 0);
    job_assign(job, task, member_create(job, task->id, old->process.parent_pid));
    if (admit_at_exec(job, task, first))
        resume(task, 0);
    else
        forget_tracee(job, task);
}

static void on_birth(struct job *job, struct task *parent, int event)
{
    pid_t id = (pid_t)event_message(parent);
    struct member *member = parent->member;
    if (id > 0) {
        bool is_thread =
            event == PTRACE_EVENT_CLONE && syscall(SYS_tgkill, member->process.pid, id, 0) == 0;
        struct task *waiting = job_task(job, id);
        job_assign(job, waiting ? waiting : job_add_task(job, id, NULL),
                   is_thread ? member : member_fork(job, member, id));
        if (waiting)
            resume(waiting, 0);
    }
    resume(parent, 0);
}

static bool exit_needs_autopsy(const struct job *job, const struct member *member,
                               const struct registers *registers, int status)
{
    const struct process *process = &member->process;
    bool starting = process->outcome.stage < STAGE_MAIN || member->journal.running;
    if (WIFSIGNALED(status))
        return starting || process->pid == job->top || WTERMSIG(status) != SIGKILL;
    if (arch_system_call(registers) != SYSTEM_CALL_EXIT)
        return false;
    if (WEXITSTATUS(status) == 0)
        return process->audited ? starting && !process->forked : process->pid == job->top;
    return starting || member->handled_fault.thread ||
           arch_pc(registers) - member->loader_address < LOADER_SPAN;
}

static void on_exit_stop(struct job *job, struct task *task)
{
    struct member *member = task->member;
    struct delivery last = {.thread = task->id};
    int status = (int)event_message(task);
    if (!member->examined && !member->finished && !job->imposed &&
        registers_get(task->id, &last.registers) &&
        (status || arch_system_call(&last.registers) == SYSTEM_CALL_EXIT)) {
        member_catch_up(job, member);
        last.info.si_signo = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        if (status)
            member->process.limits = admit_limits(task->id); /* a shell may have changed them */
        if (member->stops_at_main && member->process.main_ns)
            job_impose_end(job, ENDING_STOPPED_AT_MAIN);
        else if (exit_needs_autopsy(job, member, &last.registers, status))
            autopsy_at_exit(job, member, &last, status);
    }
    resume(task, 0);
}

static bool is_stop_signal(int signal)
{
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void on_group_stop(struct job *job, struct relay *relay, struct task *task, int signal)
{
    bool stopped = is_stop_signal(signal);
    if (task->member->process.pid == job->top && !job->imposed)
        relay->stop_signal = stopped ? signal : 0;
    if (stopped)
        ptrace(PTRACE_LISTEN, task->id, NULL, NULL);
    else
        resume(task, 0);
}

static bool is_ignored_by_default(int signal)
{
    return signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
}

/* The others stay stopped until the signal has done its work. One of them could otherwise call
 * exit while we look, and turn a crash into a success. */
static void deliver_fatal_signal(struct job *job, struct task *task, struct delivery *delivery)
{
    struct registers at_exit;
    task->member->process.limits = admit_limits(task->id);
    autopsy_at_signal(job, task->member, delivery);
    resume(task, delivery->info.si_signo);
    registers_await(task->id, clock_now_ns() + DEATH_WAIT_MS * NS_PER_MS, &at_exit);
}

/* The kernel spares a traced init even its own faults, so it would repeat one for ever. */
static void let_init_die(struct job *job, struct task *task, struct delivery *delivery)
{
    autopsy_at_signal(job, task->member, delivery);
    ptrace(PTRACE_DETACH, task->id, NULL, NULL);
    member_finish(job, task->member, ENDING_SIGNAL, delivery->info.si_signo);
    forget_tracee(job, task);
}

static void deliver(struct job *job, struct task *task, struct delivery *delivery)
{
    struct member *member = task->member;
    struct registers restarting = delivery->registers;
    struct proc_status status;
    int signal = delivery->info.si_signo;
    bool interrupted = arch_restart_interrupted_call(&restarting);
    if ((is_ignored_by_default(signal) && !interrupted) || is_stop_signal(signal) ||
        !proc_status(task->id, &status))
        return resume(task, signal);

    if (status.caught & signal_bit(signal)) {
        /* A handler that raises the signal again must not hide the fault that it was called for. */
        if (signal_is_crash(signal) &&
            (delivery->info.si_code > 0 || member->handled_fault.info.si_code <= 0))
            member->handled_fault = *delivery;
    } else if (status.ignored & signal_bit(signal) || is_ignored_by_default(signal)) {
        /* Only a traced process is woken by a signal that it ignores. */
        if (interrupted && signal != SIGCONT)
            registers_set(task->id, &restarting);
    } else if (status.is_init) {
        if (delivery->info.si_code > 0 && signal_is_crash(signal))
            return let_init_die(job, task, delivery);
    } else if (!member->examined && !job->imposed) {
        return deliver_fatal_signal(job, task, delivery);
    }
    resume(task, signal);
}

static void on_signal(struct job *job, struct relay *relay, struct task *task, int signal)
{
    struct member *member = task->member;
    struct delivery delivery = {.thread = task->id};
    siginfo_t *info = &delivery.info;
    if (ptrace(PTRACE_GETSIGINFO, task->id, NULL, info) ||
        !registers_get(task->id, &delivery.registers))
        return resume(task, signal);

    if (signal == SIGURG && info->si_code == SI_QUEUE && info->si_errno == WIRE_LET_GO) {
        ptrace(PTRACE_DETACH, task->id, NULL, NULL);
        member_note_unseen(member,
                           "backtraces: it asked for another tracer, so cudiag let go of it");
        return forget_tracee(job, task);
    }
    if (signal == SIGTRAP && member->breakpoint &&
        arch_pc(&delivery.registers) == member->breakpoint + 1) {
        member->process.outcome.stage = STAGE_MAIN;
        member->process.main_ns = job_now(job);
        return job_impose_end(job, ENDING_STOPPED_AT_MAIN);
    }
    if (relay->program == member->process.pid) {
        if (!relay_filter(relay, info))
            return resume(task, 0);
        ptrace(PTRACE_SETSIGINFO, task->id, NULL, info);
    }
    deliver(job, task, &delivery);
}

/* A parent that is killed in the middle of fork never reports its child. */
static void release_orphans(struct job *job)
{
    struct proc_status status;
    for (struct task *task = LIST_FIRST(&job->tasks), *next; task; task = next) {
        next = LIST_NEXT(task, link);
        if (!task->member && proc_status(task->id, &status) && status.process == task->id &&
            !job_task(job, status.parent)) {
            ptrace(PTRACE_DETACH, task->id, NULL, NULL);
            job_remove_task(job, task);
        }
    }
}

void events_infer_exec(struct job *job, struct task *task, int status)
{
    struct member *old = task->member;
    bool refused = WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
    if (task->traced || refused)
        return;
    member_catch_up(job, old);
    const struct call *last = vec_last(&old->process.calls);
    if (!last || last->kind != CALL_EXEC || old->journal.spawning)
        return;
    struct member *successor = member_create(job, task->id, old->process.parent_pid);
    successor->process.path =
        path_from(&successor->arena, last->flags ? NULL : last->directory, last->text);
    successor->process.traced = false;
    successor->process.outcome.stage = STAGE_LOAD;
    member_note_unseen(successor,
                       "all but its status: another program became this one by exec, unwatched");
    member_finish(job, old, ENDING_EXEC, 0);
    job_assign(job, task, successor);
}

static void on_death(struct job *job, struct task *task, int status)
{
    /* The leader's death is reported after that of every other thread. */
    bool last = task->member && task->id == task->member->process.pid;
    if (last)
        member_finish(job, task->member, WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL, status);
    job_remove_task(job, task);
    if (last)
        release_orphans(job);
}

static void on_stop(struct job *job, struct relay *relay, struct task *task, int status)
{
    switch (status >> 16) {
    case PTRACE_EVENT_EXEC:
        return on_exec(job, task);
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        return on_birth(job, task, status >> 16);
    case PTRACE_EVENT_EXIT:
        return on_exit_stop(job, task);
    case PTRACE_EVENT_STOP:
        return on_group_stop(job, relay, task, WSTOPSIG(status));
    default:
        return on_signal(job, relay, task, WSTOPSIG(status));
    }
}

/* By exec, a traced thread has taken the id of a first thread that we had let go of. */
static void release_heir(struct job *job, pid_t id)
{
    struct task *former = job_task(job, (pid_t)event_message(&(struct task){.id = id}));
    ptrace(PTRACE_DETACH, id, NULL, NULL);
    if (former && former->id != id)
        job_remove_task(job, former);
}

void events_handle(struct job *job, struct relay *relay, pid_t id, int status)
{
    struct task *task = job_task(job, id);
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
        if (task)
            on_death(job, task, status);
    } else if (status >> 16 == PTRACE_EVENT_EXEC && !(task && task->traced)) {
        release_heir(job, id);
    } else if (task && !task->traced) {
        relay->stop_signal = WIFSTOPPED(status) && !job->imposed ? WSTOPSIG(status) : 0;
    } else if (!WIFSTOPPED(status)) {
        return;
    } else if (task && task->member) {
        on_stop(job, relay, task, status);
    } else if (status >> 16 == PTRACE_EVENT_EXIT) {
        ptrace(PTRACE_CONT, id, NULL, NULL);
    } else if (!task) {
        /* A new thread or child can stop before its parent does. It waits for the parent's word. */
        job_add_task(job, id, NULL);
    }
}
