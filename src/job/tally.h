/* Counts, for each fact, the runs that have it. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct tallied {
    const char *fact;
    size_t length;
    int runs, last_run;
};
struct tallied_list VEC(struct tallied *);

/* Ready for use when zeroed. */
struct tally {
    int runs;
    struct map by_fact;
    struct tallied_list facts;  /* as they were first met */
    struct tallied_list latest; /* those of the last run, in its order */
};

/* `facts` has tabs between them, and is not kept. */
void tally_add(struct arena *arena, struct tally *tally, const char *facts);
int tally_runs_with(const struct tally *tally, const char *fact);
