/* A worker's look into a held process. It works on a copy of the evidence, since the supervisor
 * goes on adding to the original. */
#pragma once

#include "model/output_state.h"
#include "target/live/live.h"
#include "trace/tracer.h"

struct examination {
    const struct tracer *tracer;
    const struct tracee *tracee;
    struct process process;
    struct live live;
    bool readable;
    const struct output_state *output;
    uint64_t gpu_allocations; /* the address of the auditor's table, or 0 */
    struct sample sample;     /* of a first look */

    /* Of a process that is ending: */
    struct delivery delivery;
    struct delivery handled_fault; /* of the same thread */
    bool by_signal;                /* it is at the signal's stop, and not at its exit stop */
    bool is_init;
    int exit_code; /* 0 if it ends by a signal */
};

/* Holds the process. It is read through `thread`. */
struct examination *examination_begin(struct tracer *tracer, struct tracee *tracee, pid_t thread);
/* If the thread is there and has stopped: its registers, as its program knows them. */
void examination_take_registers(const struct thread *thread, struct target_thread *into);
/* As hold_run, with the examination for its state. */
void examination_run(struct tracer *tracer, struct tracee *tracee, const struct worker_part *whole,
                     void (*step)(struct arena *arena, void *examination),
                     void (*then)(struct tracer *tracer, struct tracee *tracee));
/* Adds what the step found to the evidence, unless it was abandoned. */
void examination_accept(struct tracee *tracee);
