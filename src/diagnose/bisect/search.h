/* Finds the least set of changes that gets past a failure. It knows them only by their numbers. */
#pragma once

#include "model/bisection.h"

/* Changes are tried in this order, each tier together with those before it. */
enum tier {
    TIER_LEAD,
    TIER_USED, /* the run was seen to read it */
    TIER_REST,
    TIER_WRITABLE, /* it names a path that a later stage may write to */
    TIER_NEEDED,   /* it is likely to give another failure, so these are tried one at a time */
    TIER_UNTESTED,
};

enum purpose {
    PURPOSE_SEARCH, /* the result of an earlier run with the same changes will do */
    PURPOSE_REPEAT,
    PURPOSE_LAST, /* and it must outlive the failure by a wider margin */
};

/* Up to so many runs in all, an answer gets a second check. */
enum { FEW_RUNS = 25 };

struct search {
    struct arena *arena;
    const enum tier *tiers; /* of each change */
    size_t count;
    const size_t *runs; /* so far */
    /* False ends the search. With RESULT_OTHER it may add to `blamed` those of the changes that
     * this failure points to. */
    bool (*run)(void *context, const struct numbers *changes, enum purpose purpose,
                enum experiment_result *result, struct numbers *blamed);
    void *context;

    /* What is known: */
    struct numbers cleared;    /* changed together, they leave the failure as it is */
    struct numbers breaking;   /* each gives another failure */
    struct numbers sufficient; /* the least set so far that gets past it */
};

/* BISECTION_FOUND means that the last run had just `sufficient`. It never gives BISECTION_REFUSED.
 */
enum bisection_state search_run(struct search *search);
