/* Nothing here waits: the supervisor's loop calls holds_advance at each event, and by the clock. */
#include "trace/hold.h"

#include <stdlib.h>

#include "base/clock.h"
#include "trace/thread.h"

enum { HALT_MS = 300, DEATH_MS = 50 };
/* Workers count against the job's limits on memory and on processes. */
static const int turns_for[] = {[HOLD_FOR_EXEC] = 2, [HOLD_FOR_EXAMINATION] = 4};

void *hold_new_state(struct hold *hold, size_t size)
{
    hold->worker.state_size = size;
    return hold->state = arena_alloc(&hold->scratch, size);
}

void *hold_begin(struct tracer *tracer, struct tracee *tracee, pid_t thread, size_t state_size)
{
    hold_cancel(tracer, tracee);
    struct hold *hold = tracee->hold = must_have(calloc(1, sizeof *hold));
    hold->tracee = tracee;
    tracee->holders++;
    hold->memory = proc_open_memory(thread);
    tracee->threads_held = true;
    TAILQ_INSERT_TAIL(&tracer->holds, hold, link);
    return hold_new_state(hold, state_size);
}

void hold_await_threads(struct tracee *tracee,
                        void (*then)(struct tracer *tracer, struct tracee *tracee))
{
    struct hold *hold = tracee->hold;
    hold->stage = HOLD_HALTING;
    hold->then = then;
    hold->awaited = -1;
}

void hold_run(struct tracee *tracee, const struct worker_part *whole,
              void (*step)(struct arena *arena, void *state),
              void (*then)(struct tracer *tracer, struct tracee *tracee))
{
    struct hold *hold = tracee->hold;
    hold->worker = (struct worker){.step = step,
                                   .arena = &hold->results,
                                   .state = hold->state,
                                   .state_size = hold->worker.state_size,
                                   .whole = whole,
                                   .kept_fd = hold->memory,
                                   .caller_reaps = true};
    hold->stage = HOLD_QUEUED;
    hold->then = then;
}

void hold_await_death(struct tracer *tracer, struct thread *thread)
{
    struct hold *hold = thread->tracee->hold;
    hold->stage = HOLD_DYING;
    hold->deadline_ns = clock_now_ns() + DEATH_MS * NS_PER_MS;
    thread_continue(tracer, thread);
}

static void end_hold(struct tracer *tracer, struct hold *hold, bool resume)
{
    struct tracee *tracee = hold->tracee;
    TAILQ_REMOVE(&tracer->holds, hold, link);
    tracee->hold = NULL;
    tracee->threads_held = false;
    worker_cancel(&hold->worker);
    file_close(&hold->memory);
    arena_free(&hold->scratch);
    arena_free(&hold->results);
    free(hold);
    if (resume)
        threads_continue(tracer, tracee);
    tracee_release(tracer, tracee);
}

void hold_cancel(struct tracer *tracer, struct tracee *tracee)
{
    if (tracee->hold)
        end_hold(tracer, tracee->hold, false);
}

/* A thread in an uninterruptible call never stops. Ten thousand others take their time. */
static bool threads_have_halted(struct hold *hold)
{
    int awaited = hold->tracee->interrupted_threads;
    if (awaited != hold->awaited)
        hold->deadline_ns = clock_now_ns() + HALT_MS * NS_PER_MS;
    hold->awaited = awaited;
    return !awaited || clock_now_ns() >= hold->deadline_ns;
}

/* An exec that waits for a file may be waiting for the next exec. */
static bool uses_turn(const struct hold *hold)
{
    return hold->stage == HOLD_WORKING &&
           !(hold->purpose == HOLD_FOR_EXEC && worker_is_waiting(&hold->worker));
}

static bool has_turn(const struct tracer *tracer, const struct hold *hold)
{
    int turns = turns_for[hold->purpose];
    for (const struct hold *it = TAILQ_FIRST(&tracer->holds); it && turns;
         it = TAILQ_NEXT(it, link))
        turns -= it->purpose == hold->purpose && uses_turn(it);
    return turns > 0;
}

static bool work_is_over(const struct tracer *tracer, struct hold *hold)
{
    struct worker *worker = &hold->worker;
    worker->hurried = tracer->imposed || clock_now_ns() < tracer->hurried_until_ns;
    if (hold->stage == HOLD_WORKING && worker_poll(worker))
        return true;
    if (tracer->holds_deadline_ns && clock_now_ns() >= tracer->holds_deadline_ns) {
        worker_give_up(worker, "there was no time left");
        return true;
    }
    if (hold->stage == HOLD_WORKING || !has_turn(tracer, hold))
        return false;
    hold->stage = HOLD_WORKING;
    if (worker_start(worker))
        return false;
    /* A node that is out of processes is one on which cudiag is needed. */
    worker->step(worker->arena, worker->state);
    return true;
}

static bool stage_is_over(const struct tracer *tracer, struct hold *hold)
{
    struct tracee *tracee = hold->tracee;
    if (hold->stage == HOLD_HALTING)
        return threads_have_halted(hold);
    if (hold->stage == HOLD_DYING)
        return tracee->exiting || clock_now_ns() >= hold->deadline_ns;
    if (hold->stage == HOLD_DONE)
        return true;
    if (!work_is_over(tracer, hold))
        return false;
    vec_each (what, &hold->worker.left_out)
        tracee_note_unseen(tracee, *what);
    arena_adopt(&tracee->arena, &hold->results);
    return true;
}

void holds_advance(struct tracer *tracer)
{
    for (struct hold *hold = TAILQ_FIRST(&tracer->holds), *next; hold; hold = next) {
        while (hold->then && stage_is_over(tracer, hold)) {
            void (*then)(struct tracer *, struct tracee *) = hold->then;
            hold->then = NULL;
            hold->stage = HOLD_DONE;
            then(tracer, hold->tracee);
        }
        next = TAILQ_NEXT(hold, link);
        if (!hold->then && stage_is_over(tracer, hold))
            end_hold(tracer, hold, true);
    }
}
