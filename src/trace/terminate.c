/* Once begun, the ending goes on in a worker if cudiag itself is killed. */
#include "trace/terminate.h"

#include "base/clock.h"

static const struct worker_part ending_the_job = {.what = "the end of the job"};

static struct numbers known_processes(struct arena *arena, const struct tracer *tracer)
{
    struct numbers pids = {0};
    EACH_TRACEE (tracee, tracer) {
        const struct thread *leader = tracer_thread(tracer, tracee->process.pid);
        if (!leader || leader->tracee == tracee)
            vec_add(arena, &pids, tracee->process.pid);
    }
    EACH_THREAD (thread, &tracer->unassigned)
        vec_add(arena, &pids, thread->id);
    vec_each (process, &tracer->released)
        if (process->start_time && process->start_time == proc_start_time(process->pid))
            vec_add(arena, &pids, process->pid);
    return pids;
}

static void send_to_all(const struct numbers *pids, int signal)
{
    vec_each (pid, pids)
        kill(*pid, signal);
}

/* Stopped first, so that none sees another die and acts on it. */
static void kill_with_descendants(struct arena *arena, void *state)
{
    struct numbers *pids = state;
    send_to_all(pids, SIGSTOP);
    if (proc_is_ours())
        proc_add_descendants(arena, pids);
    send_to_all(pids, SIGKILL);
}

void terminate_kill(struct tracer *tracer, enum ending ending, const struct termination *asked)
{
    SCRATCH_ARENA(scratch);
    struct numbers pids = known_processes(&scratch, tracer);
    for (size_t i = 0; asked && i < asked->pids.count; i++)
        vec_add(&scratch, &pids, asked->pids.at[i]);
    tracer->imposed = ending;
    worker_run(&(struct worker){.step = kill_with_descendants,
                                .arena = &scratch,
                                .state = &pids,
                                .state_size = sizeof pids,
                                .whole = &ending_the_job,
                                .survives = true});
}

/* Often, so that no pid is still listed when it goes to another process. */
static void forget_ended(struct numbers *pids)
{
    size_t kept = 0;
    vec_each (pid, pids) {
        struct proc_status status;
        bool zombie = proc_status(*pid, &status) && status.state == 'Z' && status.threads < 2;
        if (!zombie && kill(*pid, 0) == 0)
            pids->at[kept++] = *pid;
    }
    pids->count = kept;
}

static void kill_when_due(struct arena *arena, void *state)
{
    struct termination *asked = state;
    for (; asked->pids.count && clock_now_ns() < asked->kill_ns; forget_ended(&asked->pids))
        clock_sleep(WORKER_POLL_MS * NS_PER_MS);
    kill_with_descendants(arena, &asked->pids);
}

/* Parents come first, so that a script does not go on to its next command. */
void terminate_ask(struct tracer *tracer, struct termination *asked, int64_t kill_ns)
{
    asked->pids = known_processes(tracer->arena, tracer);
    if (tracer->has_proc)
        proc_add_descendants(tracer->arena, &asked->pids);
    /* A second later than we do, since we know of processes that it does not. */
    asked->kill_ns = kill_ns + NS_PER_S;
    asked->guard = (struct worker){.step = kill_when_due,
                                   .arena = tracer->arena,
                                   .state = asked,
                                   .state_size = sizeof *asked,
                                   .whole = &ending_the_job,
                                   .survives = true};
    worker_start(&asked->guard);
    send_to_all(&asked->pids, SIGTERM);
    send_to_all(&asked->pids, SIGCONT);
    asked->kill_ns = kill_ns;
}

bool terminate_is_complete(const struct tracer *tracer, struct termination *asked)
{
    forget_ended(&asked->pids);
    return !asked->pids.count && TAILQ_EMPTY(&tracer->tracees);
}
