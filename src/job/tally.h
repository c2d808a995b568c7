/* Counts, for each property, the runs that have it. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct tallied {
    const char *property;
    size_t length;
    int runs, last_run;
};
struct tallied_list VEC(struct tallied *);

/* Ready for use when zeroed. */
struct tally {
    int runs;
    struct map by_property;
    struct tallied_list properties; /* as they were first met */
    struct tallied_list latest;     /* those of the last run, in its order */
};

/* `properties` has tabs between them, and is not kept. */
void tally_add(struct arena *arena, struct tally *tally, const char *properties);
int tally_runs_with(const struct tally *tally, const char *property);
