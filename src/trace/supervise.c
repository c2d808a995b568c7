/* The supervisor's loop. It runs on a thread of its own: when a tracer thread ends, the kernel
 * releases every tracee without a stop, so a daemon that outlives the program notices nothing. */
#include "trace/supervise.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "target/constructor_name.h"
#include "trace/attach.h"
#include "trace/events.h"
#include "trace/launch.h"
#include "trace/snapshot.h"

enum {
    STACK_SIZE = 2 << 20,
    KEPT_HEAP = 1 << 20,
    QUIET_BEFORE_STOP_MS = 20,
    PROGRESS_MS = 500,
    UNKILLABLE_MS = 2000,
    LATE_STARTER_MS = 200,
    EVENTS_PER_TURN = 64,
};

struct supervisor {
    struct tracer tracer;
    struct relay relay;
    struct inheritance inheritance;
    int exec_errors;
    int64_t deadline_ns, progress_ns; /* 0: none */
    long oom_kills;                   /* before the run */
    bool settled, top_ended;
};

static long count_oom_kills(void)
{
    SCRATCH_ARENA(scratch);
    const char *counters = file_read(&scratch, "/proc/vmstat", 1 << 16, NULL);
    const char *line = counters ? strstr(counters, "\noom_kill ") : NULL;
    return line ? strtol(line + strlen("\noom_kill "), NULL, 10) : 0;
}

/* A process is reported as continued only once. A tracer that asked would rob the real parent. */
static pid_t next_event(const struct tracer *tracer, int *status)
{
    pid_t id = waitpid(-1, status, __WALL | WNOHANG | WUNTRACED);
    if (id > 0 || tracer_thread(tracer, tracer->top)->traced)
        return id;
    return waitpid(tracer->top, status, WNOHANG | WUNTRACED | WCONTINUED);
}

/* False if there may be more. */
static bool collect_events(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    for (int turn = 0; turn < EVENTS_PER_TURN && !supervisor->top_ended; turn++) {
        int status;
        pid_t id = next_event(tracer, &status);
        if (id <= 0)
            return true;
        supervisor->top_ended = id == tracer->top && (WIFEXITED(status) || WIFSIGNALED(status));
        if (supervisor->top_ended) {
            launch_check_exec(tracer_thread(tracer, id)->tracee, supervisor->exec_errors);
            events_infer_exec(tracer, tracer_thread(tracer, id), status);
        }
        events_handle(tracer, &supervisor->relay, id, status);
    }
    return false;
}

static const struct constructor *name_running_constructor(struct tracee *tracee)
{
    struct constructor *running = log_reader_running(&tracee->reader, 0);
    if (running && !running->symbol)
        tracee->process.root = proc_root(&tracee->arena, tracee->process.pid);
    return constructor_name(&tracee->arena, &tracee->process, running);
}

static void show_progress(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    const struct constructor *running = NULL;
    supervisor->progress_ns = clock_now_ns() + PROGRESS_MS * NS_PER_MS;
    EACH_THREAD (thread, tracer) {
        struct tracee *tracee = thread->tracee;
        if (running || !tracee || tracee->process.outcome.stage == STAGE_MAIN)
            continue;
        tracee_catch_up(tracer, tracee);
        if (tracee->process.outcome.stage < STAGE_MAIN)
            running = name_running_constructor(tracee);
    }
    if (running)
        tracer->request->progress(running, tracer->request->progress_context);
}

/* Returns false when even SIGKILL has had its time. */
static bool keep_time(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (supervisor->progress_ns && clock_now_ns() >= supervisor->progress_ns)
        show_progress(supervisor);
    if (!supervisor->deadline_ns || clock_now_ns() < supervisor->deadline_ns)
        return true;
    if (tracer->imposed)
        return false;
    EACH_THREAD (thread, tracer)
        if (tracer->has_proc && thread->tracee && thread->id == thread->tracee->process.pid &&
            !thread->tracee->examined)
            snapshot_take(tracer, thread->tracee, false);
    tracer_impose_end(tracer, ENDING_TIMEOUT);
    supervisor->relay.stop_signal = 0;
    supervisor->deadline_ns = clock_now_ns() + UNKILLABLE_MS * NS_PER_MS;
    return true;
}

static int64_t time_to_wait(const struct supervisor *supervisor)
{
    int64_t now = clock_now_ns(), until = now + 3600 * NS_PER_S;
    if (supervisor->relay.stop_signal)
        return QUIET_BEFORE_STOP_MS * NS_PER_MS;
    if (supervisor->deadline_ns)
        until = MIN(until, supervisor->deadline_ns);
    if (supervisor->progress_ns)
        until = MIN(until, supervisor->progress_ns);
    return until - now;
}

/* Chores that wait until the program is on its way, so as not to delay it. */
static void settle_in(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (supervisor->settled ||
        tracer_thread(tracer, tracer->top)->tracee->process.outcome.stage == STAGE_EXEC)
        return;
    supervisor->settled = true;
    supervisor->oom_kills = count_oom_kills();
    if (tracer->request->hand_over_descriptors)
        launch_hand_over_descriptors();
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

static void watch(struct supervisor *supervisor)
{
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        bool quiet = collect_events(supervisor);
        if (supervisor->top_ended || !keep_time(supervisor))
            return;
        settle_in(supervisor);
        siginfo_t info;
        struct timespec patience = clock_span(quiet ? time_to_wait(supervisor) : 0);
        int signal = sigtimedwait(&all, &info, &patience);
        /* A process that we attached to is not ours to signal, or to stop with. */
        if (supervisor->tracer.request->pid) {
            supervisor->relay.stop_signal = 0;
            if (asks_to_end(signal))
                return;
        } else if (signal > 0 && signal != SIGCHLD) {
            note_signal(&supervisor->tracer, &info);
            /* One from within the job was meant for the program's parent, or has reached the
             * program too. */
            if (info.si_code > 0 || !tracer_thread(&supervisor->tracer, info.si_pid))
                relay_forward(&supervisor->relay, &info);
        } else if (signal < 0 && errno == EAGAIN && quiet && supervisor->relay.stop_signal)
            relay_stop_too(&supervisor->relay, supervisor->deadline_ns);
    }
}

/* A survivor whose loader has yet to open a module through our /proc entry needs us to stay. */
static void await_late_starters(struct tracer *tracer)
{
    int patience = tracer->preload.fd && !tracer->imposed ? LATE_STARTER_MS : 0;
    EACH_THREAD (thread, tracer)
        for (struct tracee *tracee = thread->tracee; tracee && tracee->log && patience > 0;
             patience--) {
            tracee_catch_up(tracer, tracee);
            if (tracee->process.audited)
                break;
            clock_sleep(NS_PER_MS);
        }
}

static bool watch_own_program(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!launch_program(tracer, &supervisor->inheritance, &supervisor->exec_errors))
        return false;
    supervisor->relay.program = tracer->top;
    /* We hold a descriptor for each live program. The job has inherited the user's limit by now. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    watch(supervisor);
    await_late_starters(tracer);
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
    if (!attach_process(tracer))
        return false;
    if (!tracer->one_snapshot)
        watch(supervisor);
    if (!supervisor->top_ended)
        snapshot_take(tracer, tracer_thread(tracer, tracer->top)->tracee, true);
    return true;
}

static void *supervise(void *context)
{
    struct supervisor *supervisor = context;
    struct tracer *tracer = &supervisor->tracer;
    const struct trace_request *request = tracer->request;
    tracer->has_proc = proc_is_ours();
    tracer->origin_ns = clock_now_ns();
    supervisor->deadline_ns = request->timeout_ns ? tracer->origin_ns + request->timeout_ns : 0;
    supervisor->progress_ns = request->progress ? tracer->origin_ns + NS_PER_S : 0;
    tracer->failed |= !(request->pid ? watch_running_process : watch_own_program)(supervisor);
    tracer_close(tracer);
    if (supervisor->settled && outcome_failed(&tracer->evidence->outcome))
        tracer->evidence->oom_kills = (int)(count_oom_kills() - supervisor->oom_kills);
    return NULL;
}

static void run_on_thread(struct supervisor *supervisor)
{
    pthread_t thread;
    pthread_attr_t attributes;
    mallopt(M_ARENA_MAX, 1);              /* a second heap would reserve 128 MB of `ulimit -v` */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP); /* giving pages back interrupts the other CPUs */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, supervise, supervisor) == 0)
        pthread_join(thread, NULL);
    else
        supervise(supervisor);
    pthread_attr_destroy(&attributes);
}

bool trace_run(struct arena *arena, const struct trace_request *request, struct evidence *evidence,
               struct error *error)
{
    struct supervisor *supervisor = arena_alloc(arena, sizeof *supervisor);
    struct tracer *tracer = &supervisor->tracer;
    *tracer =
        (struct tracer){.arena = arena, .request = request, .evidence = evidence, .error = error};
    supervisor->exec_errors = -1;
    auditor_file_open(arena, &tracer->preload, request->preload_module);
    auditor_file_open(arena, &tracer->audit, request->audit_module);

    sigset_t all;
    sigfillset(&all);
    launch_take_signals(&supervisor->inheritance);
    run_on_thread(supervisor);
    /* What came as the program ended was meant for it, and must not cost us the report. */
    for (siginfo_t info; sigtimedwait(&all, &info, &(struct timespec){0}) > 0;)
        note_signal(tracer, &info);
    if (request->stay_shielded)
        sigaddset(&supervisor->inheritance.mask, SIGTERM);
    sigprocmask(SIG_SETMASK, &supervisor->inheritance.mask, NULL);

    file_close(&supervisor->exec_errors);
    auditor_file_close(&tracer->preload);
    auditor_file_close(&tracer->audit);
    return !tracer->failed;
}
