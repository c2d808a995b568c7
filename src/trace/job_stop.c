/* A traced process would wait for its stopped tracer at its next fork, exec, signal or exit. So we
 * first let go of those that have not stopped with the program. */
#include "trace/job_stop.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/thread.h"

/* A handler of SIGTSTP may tidy up before it stops its process. */
enum { SETTLE_MS = 20, GRACE_MS = 250, WAKER_POLL_MS = 50 };

static bool stays_stopped(pid_t id)
{
    struct proc_status status;
    return proc_status(id, &status) && (status.state == 't' || status.state == 'T') &&
           !(status.pending & (signal_bit(SIGCONT) | signal_bit(SIGKILL)));
}

/* One that runs is still traced only if it is amid a call that cannot be cut short. */
static bool needs_tracer(const struct thread *thread)
{
    struct proc_status status;
    if (thread->group_stopped)
        return thread->id == thread->tracee->process.pid && !stays_stopped(thread->id);
    return thread->traced && !thread->exiting && proc_status(thread->id, &status) &&
           status.state == 't';
}

static bool job_needs_tracer(const struct tracer *tracer)
{
    EACH_TRACEE (tracee, tracer)
        EACH_THREAD (thread, &tracee->threads)
            if (needs_tracer(thread))
                return true;
    return !stays_stopped(tracer->top);
}

/* Someone may continue or kill one process alone. */
static _Noreturn void wake_when_needed(const struct tracer *tracer, pid_t supervisor,
                                       int64_t deadline_ns)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == supervisor) {
        clock_sleep(WAKER_POLL_MS * NS_PER_MS);
        if ((deadline_ns && clock_now_ns() >= deadline_ns) || job_needs_tracer(tracer))
            kill(supervisor, SIGCONT);
    }
    _exit(0);
}

void job_stop_follow(const struct tracer *tracer, struct relay *relay, int64_t deadline_ns)
{
    pid_t supervisor = getpid();
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, relay->stop_signal);
    relay->waker = fork();
    if (relay->waker == 0)
        wake_when_needed(tracer, supervisor, deadline_ns);
    raise(relay->stop_signal);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    relay->last_stop_signal = relay->stop_signal;
    relay_note_stop(relay, 0);
    if (relay->waker > 0) {
        kill(relay->waker, SIGKILL);
        waitpid(relay->waker, NULL, 0);
    }
}

static bool is_running(const struct thread *thread)
{
    return thread->traced && !thread->group_stopped && !thread->exiting;
}

static bool let_go_of_running(struct tracee *tracee)
{
    EACH_THREAD (thread, &tracee->threads)
        if (is_running(thread) && !thread->restart.dies_with_tracer) {
            tracee_let_go(tracee, "its end, and later children",
                          "it ran on while cudiag was stopped with the program");
            thread_interrupt(thread);
        }
    return tracee->interrupted_threads;
}

bool job_stop_prepare(struct tracer *tracer, const struct relay *relay)
{
    int64_t waited_ms = (clock_now_ns() - relay->stop_ns) / NS_PER_MS;
    bool unsettled = false;
    if (waited_ms < SETTLE_MS)
        return false;
    EACH_TRACEE (tracee, tracer) {
        if (waited_ms >= GRACE_MS && tracee->process.pid != tracer->top)
            unsettled |= let_go_of_running(tracee);
        EACH_THREAD (thread, &tracee->threads)
            unsettled |= waited_ms < GRACE_MS && is_running(thread);
    }
    return TAILQ_EMPTY(&tracer->holds) && (!unsettled || waited_ms >= 2 * GRACE_MS);
}

bool job_stop_is_wake_up(struct relay *relay, const siginfo_t *info)
{
    if (!relay->waker || info->si_code == SI_KERNEL || info->si_pid != relay->waker)
        return false;
    if (stays_stopped(relay->program))
        relay_note_stop(relay, relay->last_stop_signal);
    return true;
}
