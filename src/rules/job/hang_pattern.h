/* Why a job makes no headway, as far as the places of its ranks tell. */
#pragma once

#include "rules/job/rank_tree.h"

enum hang_pattern {
    PATTERN_NONE,       /* no rank is running, or there is only one */
    PATTERN_INPUT,      /* a rank waits for standard input */
    PATTERN_LEFT,       /* ranks wait for one that has ended */
    PATTERN_ABSENT,     /* ranks wait for one that is not running */
    PATTERN_HELD_UP,    /* ranks wait for one that is outside MPI */
    PATTERN_DEADLOCK,   /* all wait for each other */
    PATTERN_COLLECTIVE, /* all have made the same collective call, which does not return */
    PATTERN_WAITING,    /* all that were seen wait, and more cannot be said */
    PATTERN_SLOW,       /* it is working */
    PATTERN_APART,      /* no rank waits for another, so each has its own verdict */
};

struct job_hang {
    enum hang_pattern pattern;
    const struct rank_tree *tree;
    const struct branch *odd;   /* the odd ones out; NULL if they are absent */
    const struct branch *shown; /* whose stacks the verdict has: `odd`, unless those are gone */
    const struct branch
        *waiting; /* the most that wait in one place in MPI, but for `odd`; or NULL */
};

/* The tree must be closed. */
struct job_hang hang_pattern_of(const struct rank_tree *tree);
/* Whether it would be a fault with no time limit too. */
bool hang_pattern_is_stuck(const struct job_hang *hang);
/* Of two launches, the one to report: the earlier, unless only the later is stuck. */
struct job_hang hang_pattern_likelier(struct job_hang earlier, struct job_hang later);
