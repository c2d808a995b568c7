/* The Python frames of every thread of a target. */
#pragma once

#include "target/python/interpreter.h"

struct python_call {
    const struct frame *frame;
    uint64_t place;   /* equal for the same line of the same code */
    bool ends_loop;   /* it is the outermost that one call of the evaluation loop runs */
    uint64_t anchor;  /* then, from 3.11: an address in the native frame of that call */
    uint64_t address; /* of its own frame */
};

struct python_stack {
    uint64_t thread;                      /* its pthread_t */
    struct VEC(struct python_call) calls; /* innermost first */
    bool cut_short;
};

struct python_stacks {
    struct interpreter interpreter;
    struct VEC(struct python_stack) threads; /* the newest first */
};

/* Reads them once, into the target's arena, and sets `process->python.version`. The threads must
 * stand still. */
const struct python_stacks *python_stacks(struct target *target);
