/* Where the threads of a live process were, when it timed out or was attached to. */
#pragma once

#include "model/frame.h"

enum activity { ACTIVITY_UNKNOWN, ACTIVITY_BLOCKED, ACTIVITY_RUNNING, ACTIVITY_STOPPED };

/* Threads with equal stacks. */
struct thread_group {
    int count;
    int thread;       /* the first of them */
    const char *name; /* of that one */
    enum activity activity;
    const char *system_call;
    struct frames backtrace;
};

struct stall {
    struct VEC(struct thread_group) threads;
};
