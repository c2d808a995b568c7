/* Where the ranks of a job stand, at a timeout or under --pid and --job. */
#pragma once

#include "model/process.h"

enum rank_state {
    RANK_UNSEEN, /* there is no stack of it */
    RANK_IN_MPI, /* or in NCCL */
    RANK_COMPUTING,
    RANK_BLOCKED,
    RANK_STOPPED,
    RANK_RAISED, /* an exception has ended its script, and it waits in MPI_Finalize */
    RANK_READS_INPUT,
    RANK_LEFT_BEFORE_INIT,
    RANK_LEFT_WITHOUT_FINALIZE,
    RANK_FINISHED,
    RANK_FAILED,
};

/* Of one rank. But for `motion`, it is equal for ranks that stand at the same place. */
struct position {
    enum rank_state state;
    struct strings frames; /* of the program's own code, outermost first: "solve at cg.c:40" */
    const char *call;      /* of MPI or libc, that the last of them is in; or NULL */
    enum motion motion;
};

/* The ranks of a job that have one position. They moved if any of them did. */
struct position_group {
    struct position position;
    int count;
    const char *ranks; /* "0-2,5" */
};
struct position_groups VEC(struct position_group);

/* The thread whose place is that of the process; NULL if it has no snapshot. */
const struct thread_group *position_thread(const struct process *process);
/* A thread that waits for a child, or for its output, has moved if the child has. */
void position_credit_parents(struct processes *processes);
struct position position_of(struct arena *arena, const struct process *process);
bool position_is_live(const struct position *position);
/* "blocked in fopen", "left before MPI_Init" */
const char *position_state_words(struct arena *arena, const struct position *position);
