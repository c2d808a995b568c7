/* One run, from its start to the last process. It is on a thread of its own: when a tracer thread
 * ends, the kernel releases every tracee without a stop, so a daemon that outlives the program
 * notices nothing. */
#include "trace/supervise.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "model/known_object.h"
#include "trace/hold.h"
#include "trace/looks.h"
#include "trace/thread.h"
#include "trace/trial/survivors.h"
#include "trace/trial/watch.h"
#include "trace/usage/usage.h"

enum {
    STACK_SIZE = 2 << 20,
    KEPT_HEAP = 1 << 20,
    LAST_RANKS_MS = 2000,
    WRAPPER_DEPTH = 8,
    UNKILLABLE_MS = 2000,
    LATE_STARTER_MS = 200,
};

static bool top_has_ended(struct supervisor *supervisor)
{
    return supervisor->top_ended;
}

/* If we ended now, it would be left with registers of our making, or its end would go unseen. */
static bool nothing_is_halfway(struct supervisor *supervisor)
{
    bool halfway = !supervisor_holds_nothing(supervisor);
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
    if (!supervisor_holds_nothing(supervisor))
        supervisor_watch(supervisor, supervisor_holds_nothing, 0);
    if (!nothing_is_halfway(supervisor))
        supervisor_watch(supervisor, nothing_is_halfway, clock_in_ms(LAST_STOPS_MS));
    tracer->holds_deadline_ns = clock_now_ns();
    while (!supervisor_holds_nothing(supervisor))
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
        if (tracee->finished || !tracee_may_be_rank(tracee))
            continue;
        tracee_catch_up(tracer, tracee);
        if (process_has_known(&tracee->process, KNOWN_MPI) && !has_live_launcher(tracer, tracee))
            return false;
    }
    return true;
}

static bool ends_in_time(struct supervisor *supervisor)
{
    const struct trace_request *request = supervisor->tracer.request;
    if (request->trial)
        return trial_watch(supervisor, request->trial);
    return supervisor_watch(supervisor, supervisor_run_is_over,
                            request->timeout_ns ? supervisor->tracer.origin_ns + request->timeout_ns
                                                : 0);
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
    if (!ends_in_time(supervisor))
        looks_at_overdue_job(supervisor);
    if (!supervisor->top_ended)
        supervisor_watch(supervisor, top_has_ended, clock_in_ms(UNKILLABLE_MS));
    if (!tracer->imposed && !no_rank_is_left_behind(supervisor))
        supervisor_watch(supervisor, no_rank_is_left_behind, clock_in_ms(LAST_RANKS_MS));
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
    if (!looks_at_running_job(supervisor))
        return false;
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
        tracer->evidence->oom_kills = (int)(supervisor_count_oom_kills() - supervisor->oom_kills);
    supervisor_offer_descriptors(supervisor);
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
    struct numbers children = request->trial ? survivors_adopt(arena) : (struct numbers){0};
    run_on_thread(supervisor);
    if (request->trial)
        survivors_kill(&children);
    usage_close(tracer);
    launch_restore_setxid(&supervisor->inheritance);
    /* What came as the program ended was meant for it, and must not cost us the report. */
    for (siginfo_t info; sigtimedwait(&all, &info, &(struct timespec){0}) > 0;)
        supervisor_note_signal(tracer, &info);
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
