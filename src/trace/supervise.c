/* The supervisor's loop. It runs on a thread of its own: when a tracer thread ends, the kernel
 * releases every tracee without a stop, so a daemon that outlives the program notices nothing.
 * It waits in one place only, for a signal, and opens no file outside /proc: any file may be one
 * that a stopped process of the job must serve, or on a mount that never answers. */
#include "trace/supervise.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "host/rank_variables.h"
#include "model/known_object.h"
#include "trace/attach.h"
#include "trace/events.h"
#include "trace/hold.h"
#include "trace/job_stop.h"
#include "trace/launch.h"
#include "trace/lend.h"
#include "trace/progress.h"
#include "trace/snapshot.h"
#include "trace/terminate.h"
#include "trace/thread.h"
#include "trace/usage/usage.h"
#include "trace/waiter.h"

enum {
    STACK_SIZE = 2 << 20,
    KEPT_HEAP = 1 << 20,
    POLL_MS = 10,
    LAST_WORK_S = 10, /* for all workers, once the run is over */
    LAST_STOPS_MS = 1000,
    LAST_RANKS_MS = 2000,
    WRAPPER_DEPTH = 8,
    UNKILLABLE_MS = 2000,
    LATE_STARTER_MS = 200,
    EVENTS_PER_TURN = 64,
};

struct supervisor {
    struct tracer tracer;
    struct relay relay;
    struct inheritance inheritance;
    struct progress progress;
    struct termination termination;
    sem_t under_way;            /* posted when the program has started, or has failed to */
    struct numbers descriptors; /* that the main thread hands over then */
    int exec_errors;
    long oom_kills; /* before the run */
    bool has_oom_kills, has_offered, top_ended;
    bool told_to_leave; /* under --pid */
};

static long count_oom_kills(void)
{
    SCRATCH_ARENA(scratch);
    return text_number_after(file_read(&scratch, "/proc/vmstat", 1 << 16, NULL), "\noom_kill ");
}

/* False if there may be more. */
static bool collect_events(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    for (int turn = 0; turn < EVENTS_PER_TURN; turn++) {
        int status;
        pid_t id = waiter_next(tracer, &status);
        if (!id)
            return true;
        bool ends = id == tracer->top && !supervisor->top_ended &&
                    (WIFEXITED(status) || WIFSIGNALED(status));
        supervisor->top_ended |= ends;
        if (ends) {
            launch_check_exec(tracer_thread(tracer, id)->tracee, supervisor->exec_errors);
            events_infer_exec(tracer, tracer_thread(tracer, id), status);
        }
        events_handle(tracer, &supervisor->relay, id, status);
        if (ends)
            break;
    }
    return false;
}

/* The main thread must not list them itself: a worker that is forked meanwhile would find a
 * sanitizer's allocator locked. */
static void offer_descriptors(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (supervisor->has_offered)
        return;
    supervisor->has_offered = true;
    if (tracer->request->hand_over_descriptors)
        supervisor->descriptors = launch_list_descriptors(tracer->arena);
    sem_post(&supervisor->under_way);
}

/* Chores that wait until the program is on its way, so as not to delay it. */
static void settle_in(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (supervisor->has_offered || supervisor->top_ended)
        return;
    const struct tracee *top = tracer_thread(tracer, tracer->top)->tracee;
    if (top->process.outcome.stage == STAGE_EXEC)
        return;
    if (!supervisor->has_oom_kills)
        supervisor->oom_kills = count_oom_kills();
    supervisor->has_oom_kills = true;
    if (!top->hold)
        offer_descriptors(supervisor);
}

/* No stop marks the end of loading. Returns when to look again, or 0: the longer loading has taken,
 * the later. */
static int64_t poll_loading(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!tracer->awaits_loading || supervisor->top_ended)
        return 0;
    tracee_catch_up(tracer, tracer_thread(tracer, tracer->top)->tracee);
    return tracer->awaits_loading ? clock_now_ns() + NS_PER_MS + tracer_now(tracer) / 2 : 0;
}

static bool asks_to_end(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

static void note_signal(struct tracer *tracer, const siginfo_t *info)
{
    tracer->evidence->interrupted |= asks_to_end(info->si_signo) && info->si_pid != tracer->top &&
                                     !tracer_thread(tracer, info->si_pid);
}

static void handle_own_signal(struct supervisor *supervisor, const siginfo_t *info)
{
    struct tracer *tracer = &supervisor->tracer;
    if (info->si_signo == SIGCHLD)
        return waiter_note_signal(tracer, info->si_pid);
    if (asks_to_end(info->si_signo))
        tracer->hurried_until_ns = clock_now_ns() + LAST_WORK_S * NS_PER_S;
    /* A process that we attached to is not ours to signal. */
    if (tracer->request->pid) {
        supervisor->told_to_leave |= asks_to_end(info->si_signo);
        return;
    }
    if (lend_grant(tracer, info))
        return;
    note_signal(tracer, info);
    /* One from within the job was meant for the program's parent, or has reached the program too.
     */
    if (!job_stop_is_wake_up(&supervisor->relay, info) && !supervisor->top_ended &&
        (info->si_code > 0 || !tracer_thread(tracer, info->si_pid)))
        relay_forward(&supervisor->relay, info);
}

static int64_t earlier(int64_t until_ns, int64_t other_ns)
{
    return other_ns ? MIN(until_ns, other_ns) : until_ns;
}

/* Serves the job until `is_over` says so. False if the deadline, if not 0, came first. */
static bool watch(struct supervisor *supervisor, bool (*is_over)(struct supervisor *supervisor),
                  int64_t deadline_ns)
{
    struct tracer *tracer = &supervisor->tracer;
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        bool quiet = collect_events(supervisor);
        if (quiet)
            events_release_orphans(tracer);
        holds_advance(tracer);
        if (tracer->borrower)
            lend_reclaim(tracer);
        if (is_over(supervisor))
            return true;
        int64_t now = clock_now_ns();
        if (deadline_ns && now >= deadline_ns)
            return false;
        settle_in(supervisor);
        progress_show(tracer, &supervisor->progress);

        bool ending = tracer->imposed || tracer->closing;
        bool stopping = supervisor->relay.stop_signal && !ending && !tracer->request->pid;
        bool polling = ending || stopping || tracer->borrower || !TAILQ_EMPTY(&tracer->holds) ||
                       !TAILQ_EMPTY(&tracer->unassigned.list);
        int64_t until =
            earlier(now + (polling ? POLL_MS * NS_PER_MS : 3600 * NS_PER_S), deadline_ns);
        until = earlier(earlier(until, supervisor->progress.due_ns), tracer->waiter.walk_ns);
        until = earlier(until, poll_loading(supervisor));
        struct timespec patience = clock_span(quiet ? until - now : 0);
        siginfo_t info;
        int signal = sigtimedwait(&all, &info, &patience);
        bool idle = signal < 0 && errno == EAGAIN && quiet;
        if (signal > 0)
            handle_own_signal(supervisor, &info);
        if (stopping && supervisor->relay.stop_signal &&
            job_stop_prepare(tracer, &supervisor->relay) && idle)
            job_stop_follow(tracer, &supervisor->relay, deadline_ns);
    }
}

static int64_t in_ms(int ms)
{
    return clock_now_ns() + ms * NS_PER_MS;
}

static bool run_is_over(struct supervisor *supervisor)
{
    return supervisor->top_ended || supervisor->told_to_leave || supervisor->tracer.imposed;
}

static bool top_has_ended(struct supervisor *supervisor)
{
    return supervisor->top_ended;
}

static bool nothing_is_held(struct supervisor *supervisor)
{
    return TAILQ_EMPTY(&supervisor->tracer.holds);
}

/* A process that is held for another reason gets its turn afterwards. */
static bool pictures_are_taken(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    EACH_TRACEE (tracee, tracer) {
        if (tracee->finished || tracee->hold || tracee->dying)
            continue;
        if (tracer->has_proc)
            snapshot_begin(tracer, tracee);
        else
            tracee_finish(tracer, tracee, ENDING_TIMEOUT, 0);
    }
    return nothing_is_held(supervisor);
}

static bool job_has_ended(struct supervisor *supervisor)
{
    return terminate_is_complete(&supervisor->tracer, &supervisor->termination);
}

/* A program that crashed in time has not timed out, however long we take to look at it. */
static bool was_already_dying(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!tracer_thread(tracer, tracer->top)->tracee->dying)
        return false;
    tracer->hurried_until_ns = tracer->holds_deadline_ns = in_ms(LAST_WORK_S * 1000);
    return watch(supervisor, run_is_over, tracer->holds_deadline_ns + LAST_STOPS_MS * NS_PER_MS);
}

static bool is_rank(const struct tracee *tracee)
{
    return rank_variables_exist(&tracee->process.private_environment);
}

/* Only a second look tells ranks that wait from ranks that work. False if there are none. */
static bool take_first_look(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    bool any = false;
    EACH_TRACEE (tracee, tracer)
        if (tracer->has_proc && !tracee->finished && !tracee->hold && !tracee->dying &&
            is_rank(tracee)) {
            snapshot_begin_first_look(tracer, tracee);
            any = true;
        }
    tracer->holds_deadline_ns = in_ms(LAST_WORK_S * 1000);
    watch(supervisor, nothing_is_held, 0);
    tracer->holds_deadline_ns = 0;
    return any;
}

static bool ends_between_looks(struct supervisor *supervisor)
{
    return take_first_look(supervisor) &&
           watch(supervisor, run_is_over, in_ms(LOOKS_APART_S * 1000));
}

static void end_overdue_job(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    struct termination *termination = &supervisor->termination;
    tracer->imposed = ENDING_TIMEOUT;
    tracer->holds_deadline_ns = clock_now_ns() + LAST_WORK_S * NS_PER_S;
    pictures_are_taken(supervisor);
    watch(supervisor, pictures_are_taken, 0);
    tracer->holds_deadline_ns = 0;
    if (tracer->request->kill_after_ns)
        terminate_ask(tracer, termination, clock_now_ns() + tracer->request->kill_after_ns);
    if (!termination->kill_ns || !watch(supervisor, job_has_ended, termination->kill_ns))
        terminate_kill(tracer, ENDING_TIMEOUT, termination);
    worker_cancel(&termination->guard);
}

/* If we ended now, it would be left with registers of our making, or its end would go unseen. */
static bool nothing_is_halfway(struct supervisor *supervisor)
{
    bool halfway = !nothing_is_held(supervisor);
    EACH_TRACEE (tracee, &supervisor->tracer) {
        halfway |= tracee->first_call.stage || (tracee->dying && !tracee->finished);
        EACH_THREAD (thread, &tracee->threads)
            if (restart_is_active(&thread->restart)) {
                thread_interrupt(thread);
                halfway = true;
            }
    }
    return !halfway;
}

static void finish_what_is_begun(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    tracer->closing = true;
    tracer->holds_deadline_ns = clock_now_ns() + LAST_WORK_S * NS_PER_S;
    if (!nothing_is_held(supervisor))
        watch(supervisor, nothing_is_held, 0);
    if (!nothing_is_halfway(supervisor))
        watch(supervisor, nothing_is_halfway, in_ms(LAST_STOPS_MS));
    tracer->holds_deadline_ns = clock_now_ns();
    while (!nothing_is_held(supervisor))
        holds_advance(tracer);
}

/* A survivor whose loader has yet to open a module through our /proc entry needs us to stay. */
static void await_late_starters(struct tracer *tracer)
{
    int patience = tracer->preload.fd && !tracer->imposed ? LATE_STARTER_MS : 0;
    EACH_TRACEE (tracee, tracer)
        for (; tracee->log && patience > 0; patience--) {
            tracee_catch_up(tracer, tracee);
            if (tracee->process.audited)
                break;
            clock_sleep(NS_PER_MS);
        }
}

static bool has_live_launcher(const struct tracer *tracer, const struct tracee *tracee)
{
    const struct thread *parent;
    for (int depth = 0; depth < WRAPPER_DEPTH && tracee; depth++) {
        if (known_object_is(tracee->process.path, KNOWN_LAUNCHER))
            return true;
        parent = tracer_thread(tracer, tracee->process.parent_pid);
        tracee = parent ? parent->tracee : NULL;
    }
    return false;
}

/* After MPI_Abort, Hydra's launcher exits at once, and its helper kills the ranks only then. */
static bool no_rank_is_left_behind(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    EACH_TRACEE (tracee, tracer) {
        if (tracee->finished || !is_rank(tracee))
            continue;
        tracee_catch_up(tracer, tracee);
        if (process_has_known(&tracee->process, KNOWN_MPI) && !has_live_launcher(tracer, tracee))
            return false;
    }
    return true;
}

static bool watch_own_program(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!launch_program(tracer, &supervisor->inheritance, &supervisor->exec_errors))
        return false;
    supervisor->relay.program = tracer->top;
    usage_open_cgroups(tracer);
    /* We hold a descriptor for each live program. The job has inherited the user's limit by now. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    int64_t timeout_ns = tracer->request->timeout_ns;
    if (!watch(supervisor, run_is_over, timeout_ns ? tracer->origin_ns + timeout_ns : 0) &&
        !ends_between_looks(supervisor) && !was_already_dying(supervisor))
        end_overdue_job(supervisor);
    if (!supervisor->top_ended)
        watch(supervisor, top_has_ended, in_ms(UNKILLABLE_MS));
    if (!tracer->imposed && !no_rank_is_left_behind(supervisor))
        watch(supervisor, no_rank_is_left_behind, in_ms(LAST_RANKS_MS));
    await_late_starters(tracer);
    finish_what_is_begun(supervisor);
    setrlimit(RLIMIT_NOFILE, &files);
    if (tracer->request->stop_at_main && !tracer->imposed && !tracer_thread(tracer, tracer->top) &&
        tracer->evidence->outcome.exit_code == 0 && tracer->evidence->outcome.ending == ENDING_EXIT)
        vec_add(tracer->arena, &tracer->evidence->unseen,
                "a main to stop at: only shells and the system's tools ran, and to their end");
    return true;
}

static bool watch_running_process(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!attach_processes(tracer))
        return false;
    if (tracer->one_snapshot) {
        if (!tracer->request->wait)
            lend_borrow(tracer);
        attach_seize(tracer, is_rank);
        ends_between_looks(supervisor);
    } else {
        watch(supervisor, run_is_over, 0);
    }
    watch(supervisor, nothing_is_held, 0);
    attach_seize(tracer, NULL);
    EACH_TRACEE (tracee, tracer)
        if (!tracee->finished && (tracer->one_snapshot || !supervisor->top_ended))
            snapshot_begin(tracer, tracee);
    watch(supervisor, nothing_is_held, 0);
    finish_what_is_begun(supervisor);
    return true;
}

static void *supervise(void *context)
{
    struct supervisor *supervisor = context;
    struct tracer *tracer = &supervisor->tracer;
    const struct trace_request *request = tracer->request;
    tracer_open(tracer);
    supervisor->progress.due_ns = request->progress ? tracer->origin_ns + NS_PER_S : 0;
    tracer->failed |= !(request->pid ? watch_running_process : watch_own_program)(supervisor);
    progress_close(&supervisor->progress);
    tracer_close(tracer);
    if (supervisor->has_oom_kills && outcome_failed(&tracer->evidence->outcome))
        tracer->evidence->oom_kills = (int)(count_oom_kills() - supervisor->oom_kills);
    offer_descriptors(supervisor);
    return NULL;
}

/* Not on the supervisor's thread: to close a file on NFS or FUSE is to wait for its server. */
static void hand_over_descriptors(struct supervisor *supervisor)
{
    if (TEMP_FAILURE_RETRY(sem_wait(&supervisor->under_way)) == 0 && supervisor->descriptors.count)
        launch_hand_over_descriptors(&supervisor->descriptors);
}

static void run_on_thread(struct supervisor *supervisor)
{
    pthread_t thread;
    pthread_attr_t attributes;
    mallopt(M_ARENA_MAX, 1);              /* a second heap would reserve 128 MB of `ulimit -v` */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP); /* giving pages back interrupts the other CPUs */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, supervise, supervisor) == 0) {
        hand_over_descriptors(supervisor);
        pthread_join(thread, NULL);
    } else {
        supervise(supervisor);
    }
    pthread_attr_destroy(&attributes);
}

bool trace_run(struct arena *arena, const struct trace_request *request, struct evidence *evidence,
               struct error *error)
{
    struct supervisor *supervisor = must_have(calloc(1, sizeof *supervisor));
    struct tracer *tracer = &supervisor->tracer;
    *tracer =
        (struct tracer){.arena = arena, .request = request, .evidence = evidence, .error = error};
    supervisor->exec_errors = -1;
    sem_init(&supervisor->under_way, 0, 0);
    auditor_file_open(arena, &tracer->preload, request->preload_module);
    auditor_file_open(arena, &tracer->audit, request->audit_module);

    sigset_t all;
    sigfillset(&all);
    usage_open(tracer);
    launch_take_signals(&supervisor->inheritance);
    run_on_thread(supervisor);
    usage_close(tracer);
    launch_restore_setxid(&supervisor->inheritance);
    /* What came as the program ended was meant for it, and must not cost us the report. */
    for (siginfo_t info; sigtimedwait(&all, &info, &(struct timespec){0}) > 0;)
        note_signal(tracer, &info);
    if (request->stay_shielded)
        sigaddset(&supervisor->inheritance.mask, SIGTERM);
    sigprocmask(SIG_SETMASK, &supervisor->inheritance.mask, NULL);

    file_close(&supervisor->exec_errors);
    auditor_file_close(&tracer->preload);
    auditor_file_close(&tracer->audit);
    bool failed = tracer->failed;
    free(supervisor);
    return !failed;
}
