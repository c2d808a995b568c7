/* Which ranks left no record, launch by launch. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"
#include "model/group.h"

struct rank_gaps {
    struct map by_job;
    struct numbers sizes;           /* of each launch */
    struct numbers ranks, launches; /* of each run that is a rank */
};

void rank_gaps_add(struct arena *arena, struct rank_gaps *gaps, const struct run_record *record);
/* How many launches the records tell apart. */
size_t rank_gaps_launches(const struct rank_gaps *gaps);
/* Adds a line for what the records leave open, if anything. */
void rank_gaps_tell(struct arena *arena, const struct rank_gaps *gaps, struct strings *lines);
