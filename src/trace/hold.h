/* A process that waits for cudiag, while the rest of the job runs on. During a hold, thread_resume
 * only notes what to do. Each stage names the next in `then`; after one that names none, the hold
 * ends and the threads go on. */
#pragma once

#include "trace/tracer.h"

enum hold_purpose { HOLD_FOR_EXEC, HOLD_FOR_EXAMINATION };
enum hold_stage { HOLD_DONE, HOLD_HALTING, HOLD_QUEUED, HOLD_WORKING, HOLD_DYING };

struct hold {
    TAILQ_ENTRY(hold) link;
    struct tracee *tracee;
    struct arena scratch, results;
    void *state; /* in `scratch`; a worker's changes to it come back */
    int memory;  /* the process's. Under Yama only we can open it, and a worker inherits it */
    enum hold_purpose purpose; /* only a few workers for each run at one time */
    struct worker worker;

    enum hold_stage stage;
    int awaited; /* threads that have yet to stop */
    int64_t deadline_ns;
    void (*then)(struct tracer *tracer, struct tracee *tracee);
};

/* Replaces any earlier hold. Opens the memory through `thread`. Returns the zeroed state. */
void *hold_begin(struct tracer *tracer, struct tracee *tracee, pid_t thread, size_t state_size);
/* Likewise for a later stage of the same hold. */
void *hold_new_state(struct hold *hold, size_t size);
/* Waits a short time for the threads that were given to thread_interrupt, or are stopped. */
void hold_await_threads(struct tracee *tracee,
                        void (*then)(struct tracer *tracer, struct tracee *tracee));
/* What the step allocates becomes the tracee's, and what it left out is noted as unseen. `then`
 * finds in `worker.trouble` whether it was abandoned. */
void hold_run(struct tracee *tracee, const struct worker_part *whole,
              void (*step)(struct arena *arena, void *state),
              void (*then)(struct tracer *tracer, struct tracee *tracee));
/* Resumes this thread alone, and waits until its signal has killed the process. */
void hold_await_death(struct tracer *tracer, struct thread *thread);
/* Passes over a tracee without one. The threads stay as they are. */
void hold_cancel(struct tracer *tracer, struct tracee *tracee);

/* Takes every hold as far as it can go now. */
void holds_advance(struct tracer *tracer);
