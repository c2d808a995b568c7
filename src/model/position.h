/* Where the ranks of a job stand, at a timeout or under --pid and --job. */
#pragma once

#include "base/vec.h"

enum rank_state {
    RANK_UNSEEN, /* there is no stack of it */
    RANK_IN_MPI,
    RANK_COMPUTING,
    RANK_BLOCKED,
    RANK_STOPPED,
    RANK_READS_INPUT,
    RANK_LEFT_BEFORE_INIT,
    RANK_LEFT_WITHOUT_FINALIZE,
    RANK_FINISHED,
    RANK_FAILED,
};

/* Of one rank. It is equal for ranks that stand at the same place. */
struct position {
    enum rank_state state;
    struct strings frames; /* of the program's own code, outermost first */
    const char *call;      /* of MPI or libc, that the last of them is in; or NULL */
    bool moved;            /* a second look found that it had done work */
};
