/* Counts, for each property, the runs that have it. */
#pragma once

#include "base/hash.h"
#include "base/vec.h"

struct tallied {
    const char *property;
    int in_latest; /* how often the last run has it */
    int runs;      /* less all runs so far, while that is not 0 */
};

/* Ready for use when zeroed. */
struct tally {
    int runs;
    struct hash_table by_property;           /* to a place in `properties`, from 1 */
    struct VEC(struct tallied *) properties; /* as they were first met */
    struct VEC(char) latest;                 /* the last run's, as they were given */
};

/* `properties` has tabs between them, and is not kept. */
void tally_add(struct arena *arena, struct tally *tally, const char *properties);
int tally_runs_of(const struct tally *tally, const struct tallied *entry);
int tally_runs_with(const struct tally *tally, const char *property);
void tally_free(struct tally *tally);
