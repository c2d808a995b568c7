/* A step that may hang, crash or grow without end runs in a worker: a copy of this process, which
 * can be abandoned. A thread would not do: one that waits for a dead mount cannot be killed, and
 * keeps its process from ending. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/vec.h"

/* A piece of work that cudiag can do without. */
struct worker_part {
    const char *what; /* completes "not seen: ", and is followed by the subject */
    int stall_ms;     /* the longest wait in one call; 0: WORKER_STALL_MS */
    int limit_s;      /* 0: WORKER_LIMIT_S */
    int result_mib;   /* of a whole step; 0: WORKER_RESULT_MIB */
    int memory_mib;   /* likewise; 0: WORKER_MEMORY_MIB */
    int failures;     /* in parts, after which a whole step is given up; 0: WORKER_FAILURES */
    /* Set if the subjects are paths. A failure then leaves out all below its path, and never all
     * parts of the kind. For two that stalled, it gives a folder to leave out, or NULL. */
    const char *(*widen)(struct arena *arena, const char *earlier, const char *later);
};

enum {
    WORKER_STALL_MS = 5000,
    WORKER_HURRIED_STALL_MS = 1000,
    WORKER_LIMIT_S = 20,
    WORKER_MEMORY_MIB = 512,
    WORKER_RESULT_MIB = 256,
    WORKER_FAILURES = 4,
    WORKER_POLL_MS = 50,
};

struct worker {
    /* What the step changes in `state` and in `arena` comes back, and nothing else does. Neither
     * may be touched while it runs. */
    void (*step)(struct arena *arena, void *state);
    struct arena *arena;
    void *state;
    size_t state_size;
    const struct worker_part *whole;
    int kept_fd;       /* the one descriptor that the step inherits, or 0 */
    bool survives;     /* it goes on if cudiag is killed, or tires of its waiting */
    bool caller_reaps; /* all its children, so the results need not wait for this one's exit */
    bool hurried;      /* may be set at any time */

    const char *trouble;     /* why the whole step was abandoned, or NULL */
    struct strings left_out; /* "WHAT: WHY" for each abandoned part, and for the whole */

    /* These are private. */
    pid_t pid;
    struct worker_memory *shared;
    size_t shared_size, saved_size;
    struct VEC(struct entered_part) skipped;
    unsigned changes;
    int64_t polled_ns, cpu_ns, stalled_ns, spent_ns;
};

/* Starts a worker. False if no process or memory can be had for one. */
bool worker_start(struct worker *worker);
/* To be called at each SIGCHLD, and every WORKER_POLL_MS. True once the step is done or abandoned.
 * A worker that fails within a part is replaced by one that leaves this part out. */
bool worker_poll(struct worker *worker);
/* Whether it has neither run nor been ready to run between the last two polls. */
bool worker_is_waiting(const struct worker *worker);
/* Abandons the whole step. */
void worker_give_up(struct worker *worker, const char *why);
/* Ends it without a word. Passes over one that is not running. */
void worker_cancel(struct worker *worker);
/* Waits until a worker that was started is done or abandoned. */
void worker_await(struct worker *worker);
/* Waits for the step, or runs it here if no worker can be started. False if it was abandoned. */
bool worker_run(struct worker *worker);

/* Runs the following block unless an earlier worker failed in it. Do not jump out of the block.
 * With a NULL part it just runs. */
#define WORKER_PART(part, subject)                                                                 \
    for (bool within_ = worker_begin_part(part, subject); within_; within_ = worker_end_part(part))
bool worker_begin_part(const struct worker_part *part, const char *subject);
bool worker_end_part(const struct worker_part *part);
/* Whether this is a worker that follows an abandoned one, which may still hold its locks. */
bool worker_is_replacement(void);
