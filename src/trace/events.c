/* There are no system-call stops: only exec, fork, exit and signals. */
#include "trace/events.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "trace/on_death.h"
#include "trace/on_exec.h"

enum { LOADER_SPAN = 1 << 20, DEATH_WAIT_MS = 50 };

static void resume(const struct thread *thread, long signal)
{
    ptrace(restart_is_active(&thread->restart) ? PTRACE_SYSCALL : PTRACE_CONT, thread->id, NULL,
           signal);
}

static unsigned long event_message(const struct thread *thread)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, thread->id, NULL, &message);
    return message;
}

/* The top process stays our child, so its status still comes. */
static void forget_tracee(struct tracer *tracer, struct thread *thread)
{
    thread->traced = false;
    if (thread->id == tracer->top)
        return;
    if (thread->id == thread->tracee->process.pid)
        tracee_finish(tracer, thread->tracee, ENDING_UNSEEN, 0);
    tracer_remove_thread(tracer, thread);
}

static void handle_exec(struct tracer *tracer, struct thread *thread)
{
    struct tracee *old = thread->tracee;
    bool first = old->process.outcome.stage == STAGE_EXEC;
    /* A thread that calls exec takes over the leader's id, and its own is never reported. */
    struct thread *former = tracer_thread(tracer, (pid_t)event_message(thread));
    if (former && former != thread)
        tracer_remove_thread(tracer, former);
    tracee_finish(tracer, old, ENDING_EXEC, 0);
    tracer_assign(tracer, thread, tracee_create(tracer, thread->id, old->process.parent_pid));
    if (on_exec(tracer, thread, first))
        resume(thread, 0);
    else
        forget_tracee(tracer, thread);
}

static void handle_birth(struct tracer *tracer, struct thread *parent, int event)
{
    pid_t id = (pid_t)event_message(parent);
    struct tracee *tracee = parent->tracee;
    if (id > 0) {
        bool is_thread =
            event == PTRACE_EVENT_CLONE && syscall(SYS_tgkill, tracee->process.pid, id, 0) == 0;
        struct thread *waiting = tracer_thread(tracer, id);
        tracer_assign(tracer, waiting ? waiting : tracer_add_thread(tracer, id, NULL),
                      is_thread ? tracee : tracee_fork(tracer, tracee, id));
        if (waiting)
            resume(waiting, 0);
    }
    resume(parent, 0);
}

static bool exit_needs_examining(const struct tracer *tracer, const struct tracee *tracee,
                                 const struct registers *registers, int status)
{
    const struct process *process = &tracee->process;
    bool starting = process->outcome.stage < STAGE_MAIN || tracee->reader.running;
    if (WIFSIGNALED(status))
        return starting || process->pid == tracer->top || WTERMSIG(status) != SIGKILL;
    if (arch_system_call(registers) != SYSTEM_CALL_EXIT)
        return false;
    if (WEXITSTATUS(status) == 0)
        return process->audited ? starting && !process->forked : process->pid == tracer->top;
    return starting || tracee->handled_fault.thread ||
           arch_pc(registers) - tracee->loader_address < LOADER_SPAN;
}

static void on_exit_stop(struct tracer *tracer, struct thread *thread)
{
    struct tracee *tracee = thread->tracee;
    struct delivery last = {.thread = thread->id};
    int status = (int)event_message(thread);
    if (!tracee->examined && !tracee->finished && !tracer->imposed &&
        registers_get(thread->id, &last.registers) &&
        (status || arch_system_call(&last.registers) == SYSTEM_CALL_EXIT)) {
        tracee_catch_up(tracer, tracee);
        last.info.si_signo = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        if (status)
            tracee->process.limits = proc_limits(thread->id); /* a shell may have changed them */
        if (tracee->stops_at_main && tracee->process.main_ns)
            tracer_impose_end(tracer, ENDING_STOPPED_AT_MAIN);
        else if (exit_needs_examining(tracer, tracee, &last.registers, status))
            on_death_by_exit(tracer, tracee, &last, status);
    }
    resume(thread, 0);
}

static bool is_stop_signal(int signal)
{
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void on_group_stop(struct tracer *tracer, struct relay *relay, struct thread *thread,
                          int signal)
{
    bool stopped = is_stop_signal(signal);
    if (thread->tracee->process.pid == tracer->top && !tracer->imposed)
        relay->stop_signal = stopped ? signal : 0;
    if (stopped)
        ptrace(PTRACE_LISTEN, thread->id, NULL, NULL);
    else
        resume(thread, 0);
}

static bool is_ignored_by_default(int signal)
{
    return signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
}

/* The others stay stopped until the signal has done its work. One of them could otherwise call
 * exit while we look, and turn a crash into a success. */
static void deliver_fatal_signal(struct tracer *tracer, struct thread *thread,
                                 struct delivery *delivery)
{
    struct registers at_exit;
    thread->tracee->process.limits = proc_limits(thread->id);
    on_death_by_signal(tracer, thread->tracee, delivery);
    resume(thread, delivery->info.si_signo);
    registers_await(thread->id, clock_now_ns() + DEATH_WAIT_MS * NS_PER_MS, &at_exit);
}

/* The kernel spares a traced init even its own faults, so it would repeat one for ever. */
static void let_init_die(struct tracer *tracer, struct thread *thread, struct delivery *delivery)
{
    thread->tracee->process.limits = proc_limits(thread->id);
    on_death_by_signal(tracer, thread->tracee, delivery);
    ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
    tracee_finish(tracer, thread->tracee, ENDING_SIGNAL, delivery->info.si_signo);
    forget_tracee(tracer, thread);
}

static void deliver(struct tracer *tracer, struct thread *thread, struct delivery *delivery)
{
    struct tracee *tracee = thread->tracee;
    struct proc_status status;
    int signal = delivery->info.si_signo;
    bool interrupted = restart_may_be_needed(&thread->restart, thread->id, &delivery->registers);
    if (is_stop_signal(signal))
        restart_cancel(&thread->restart, thread->id);
    if ((is_ignored_by_default(signal) && !interrupted) || is_stop_signal(signal) ||
        !proc_status(thread->id, &status))
        return resume(thread, signal);

    if (status.caught & signal_bit(signal)) {
        restart_cancel(&thread->restart, thread->id);
        /* A handler that raises the signal again must not hide the fault that it was called for. */
        if (signal_is_crash(signal) &&
            (delivery->info.si_code > 0 || tracee->handled_fault.info.si_code <= 0))
            tracee->handled_fault = *delivery;
    } else if (status.ignored & signal_bit(signal) || is_ignored_by_default(signal)) {
        /* Only a traced process is woken by a signal that it ignores. */
        if (interrupted && signal != SIGCONT &&
            !restart_begin(&thread->restart, thread->id, tracee->ptrace_options,
                           &delivery->registers)) {
            ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
            tracee_note_unseen(tracee, "backtraces: signals that it ignores upset a call under "
                                       "ptrace, so cudiag let go of it");
            return forget_tracee(tracer, thread);
        }
    } else if (status.is_init) {
        if (delivery->info.si_code > 0 && signal_is_crash(signal))
            return let_init_die(tracer, thread, delivery);
    } else if (!tracee->examined && !tracer->imposed) {
        return deliver_fatal_signal(tracer, thread, delivery);
    }
    resume(thread, signal);
}

static void handle_signal(struct tracer *tracer, struct relay *relay, struct thread *thread,
                          int signal)
{
    struct tracee *tracee = thread->tracee;
    struct delivery delivery = {.thread = thread->id};
    siginfo_t *info = &delivery.info;
    if (ptrace(PTRACE_GETSIGINFO, thread->id, NULL, info) ||
        !registers_get(thread->id, &delivery.registers))
        return resume(thread, signal);

    if (signal == SIGURG && info->si_code == SI_QUEUE && info->si_errno == WIRE_DETACH) {
        ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
        tracee_note_unseen(tracee,
                           arena_printf(&tracee->arena, "backtraces: %s, so cudiag let go of it",
                                        log_detach_reason(info->si_value.sival_int)));
        return forget_tracee(tracer, thread);
    }
    if (signal == SIGTRAP && tracee->breakpoint &&
        arch_pc(&delivery.registers) ==
            tracee->breakpoint + arch_of(&delivery.registers)->breakpoint.pc_offset) {
        tracee->process.outcome.stage = STAGE_MAIN;
        tracee->process.main_ns = tracer_now(tracer);
        return tracer_impose_end(tracer, ENDING_STOPPED_AT_MAIN);
    }
    if (relay->program == tracee->process.pid) {
        if (!relay_filter(relay, info))
            return resume(thread, 0);
        ptrace(PTRACE_SETSIGINFO, thread->id, NULL, info);
    }
    deliver(tracer, thread, &delivery);
}

/* A parent that is killed in the middle of fork never reports its child. */
static void release_orphans(struct tracer *tracer)
{
    struct proc_status status;
    for (struct thread *thread = LIST_FIRST(&tracer->threads), *next; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        if (!thread->tracee && proc_status(thread->id, &status) && status.process == thread->id &&
            !tracer_thread(tracer, status.parent)) {
            ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
            tracer_remove_thread(tracer, thread);
        }
    }
}

void events_infer_exec(struct tracer *tracer, struct thread *thread, int status)
{
    struct tracee *old = thread->tracee;
    bool refused = WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
    if (thread->traced || refused)
        return;
    tracee_catch_up(tracer, old);
    const struct call *last = vec_last(&old->process.calls);
    if (!last || last->kind != CALL_EXEC || old->reader.spawning)
        return;
    struct tracee *successor = tracee_create(tracer, thread->id, old->process.parent_pid);
    successor->process.path =
        path_from(&successor->arena, last->flags ? NULL : last->directory, last->text);
    successor->process.traced = false;
    successor->process.outcome.stage = STAGE_LOAD;
    tracee_note_unseen(successor,
                       "all but its status: another program became this one by exec, unwatched");
    tracee_finish(tracer, old, ENDING_EXEC, 0);
    tracer_assign(tracer, thread, successor);
}

static void handle_death(struct tracer *tracer, struct thread *thread, int status)
{
    /* The leader's death is reported after that of every other thread. */
    bool last = thread->tracee && thread->id == thread->tracee->process.pid;
    if (last)
        tracee_finish(tracer, thread->tracee, WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL,
                      status);
    tracer_remove_thread(tracer, thread);
    if (last)
        release_orphans(tracer);
}

static void handle_stop(struct tracer *tracer, struct relay *relay, struct thread *thread,
                        int status)
{
    if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
        restart_on_system_call_stop(&thread->restart, thread->id);
        return resume(thread, 0);
    }
    if (status >> 16 && (status >> 16 != PTRACE_EVENT_STOP || is_stop_signal(WSTOPSIG(status))))
        restart_cancel(&thread->restart, thread->id);
    switch (status >> 16) {
    case PTRACE_EVENT_EXEC:
        return handle_exec(tracer, thread);
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        return handle_birth(tracer, thread, status >> 16);
    case PTRACE_EVENT_EXIT:
        return on_exit_stop(tracer, thread);
    case PTRACE_EVENT_STOP:
        return on_group_stop(tracer, relay, thread, WSTOPSIG(status));
    default:
        return handle_signal(tracer, relay, thread, WSTOPSIG(status));
    }
}

/* By exec, a traced thread has taken the id of a first thread that we had let go of. */
static void release_after_exec(struct tracer *tracer, pid_t id)
{
    struct thread *former = tracer_thread(tracer, (pid_t)event_message(&(struct thread){.id = id}));
    ptrace(PTRACE_DETACH, id, NULL, NULL);
    if (former && former->id != id)
        tracer_remove_thread(tracer, former);
}

void events_handle(struct tracer *tracer, struct relay *relay, pid_t id, int status)
{
    struct thread *thread = tracer_thread(tracer, id);
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
        if (thread)
            handle_death(tracer, thread, status);
    } else if (status >> 16 == PTRACE_EVENT_EXEC && !(thread && thread->traced)) {
        release_after_exec(tracer, id);
    } else if (thread && !thread->traced) {
        relay->stop_signal = WIFSTOPPED(status) && !tracer->imposed ? WSTOPSIG(status) : 0;
    } else if (!WIFSTOPPED(status)) {
        return;
    } else if (thread && thread->tracee) {
        handle_stop(tracer, relay, thread, status);
    } else if (status >> 16 == PTRACE_EVENT_EXIT) {
        ptrace(PTRACE_CONT, id, NULL, NULL);
    } else if (!thread) {
        /* A new thread or child can stop before its parent does. It waits for the parent's word. */
        tracer_add_thread(tracer, id, NULL);
    }
}
