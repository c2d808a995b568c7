/* Has a new program make one system call of ours, just before its own first. */
#pragma once

#include "arch/registers.h"

struct tracer;
struct tracee;

enum first_call_stage { FIRST_CALL_NONE, FIRST_CALL_AWAITED, FIRST_CALL_REPLACED };

/* At the exec stop, set all but the registers, with the stage FIRST_CALL_AWAITED, and resume. */
struct first_call {
    enum first_call_stage stage;
    enum system_call call;
    uint64_t arguments[3];
    /* The thread is stopped, and about to make its own call. */
    void (*then)(struct tracer *tracer, struct tracee *tracee, int64_t result);
    struct registers start; /* at the exec stop */
    struct registers entry; /* of its own call */
};

void first_call_on_system_call_stop(struct tracer *tracer, struct tracee *tracee);
