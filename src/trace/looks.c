/* All processes are stopped together, so that their stacks are of one moment. */
#include "trace/looks.h"

#include "base/clock.h"
#include "trace/attach.h"
#include "trace/lend.h"
#include "trace/snapshot.h"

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
    return supervisor_holds_nothing(supervisor);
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
    tracer->hurried_until_ns = tracer->holds_deadline_ns = clock_in_ms(LAST_WORK_S * 1000);
    return supervisor_watch(supervisor, supervisor_run_is_over,
                            tracer->holds_deadline_ns + LAST_STOPS_MS * NS_PER_MS);
}

/* Only a second look tells ranks that wait from ranks that work. False if there are none. */
static bool take_first_look(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    bool any = false;
    EACH_TRACEE (tracee, tracer)
        if (tracer->has_proc && !tracee->finished && !tracee->hold && !tracee->dying &&
            tracee_may_be_rank(tracee)) {
            snapshot_begin_first_look(tracer, tracee);
            any = true;
        }
    tracer->holds_deadline_ns = clock_in_ms(LAST_WORK_S * 1000);
    supervisor_watch(supervisor, supervisor_holds_nothing, 0);
    tracer->holds_deadline_ns = 0;
    return any;
}

static bool ends_between_looks(struct supervisor *supervisor)
{
    return take_first_look(supervisor) &&
           supervisor_watch(supervisor, supervisor_run_is_over, clock_in_ms(LOOKS_APART_S * 1000));
}

static void end_overdue_job(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    struct termination *termination = &supervisor->termination;
    tracer->imposed = ENDING_TIMEOUT;
    tracer->holds_deadline_ns = clock_now_ns() + LAST_WORK_S * NS_PER_S;
    pictures_are_taken(supervisor);
    supervisor_watch(supervisor, pictures_are_taken, 0);
    tracer->holds_deadline_ns = 0;
    if (tracer->request->kill_after_ns)
        terminate_ask(tracer, termination, clock_now_ns() + tracer->request->kill_after_ns);
    if (!termination->kill_ns || !supervisor_watch(supervisor, job_has_ended, termination->kill_ns))
        terminate_kill(tracer, ENDING_TIMEOUT, termination);
    worker_cancel(&termination->guard);
}

static bool nothing_is_lent(struct supervisor *supervisor)
{
    return !supervisor->tracer.borrower || supervisor_run_is_over(supervisor);
}

void looks_at_overdue_job(struct supervisor *supervisor)
{
    supervisor->tracer.is_overdue = true;
    if (supervisor->tracer.borrower)
        supervisor_watch(supervisor, nothing_is_lent, clock_in_ms(LAST_WORK_S * 1000));
    if (supervisor_run_is_over(supervisor))
        return;
    if (!ends_between_looks(supervisor) && !was_already_dying(supervisor))
        end_overdue_job(supervisor);
}

bool looks_at_running_job(struct supervisor *supervisor)
{
    struct tracer *tracer = &supervisor->tracer;
    if (!attach_processes(tracer))
        return false;
    if (tracer->one_snapshot) {
        if (!tracer->request->wait)
            lend_borrow(tracer);
        attach_seize(tracer, tracee_may_be_rank);
        ends_between_looks(supervisor);
    } else {
        supervisor_watch(supervisor, supervisor_run_is_over, 0);
    }
    supervisor_watch(supervisor, supervisor_holds_nothing, 0);
    attach_seize(tracer, NULL);
    EACH_TRACEE (tracee, tracer)
        if (!tracee->finished && (tracer->one_snapshot || !supervisor->top_ended))
            snapshot_begin(tracer, tracee);
    supervisor_watch(supervisor, supervisor_holds_nothing, 0);
    return true;
}
