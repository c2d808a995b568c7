/* The rank tree of each launch, gathered from records while they are merged. */
#pragma once

#include "job/merge.h"
#include "rules/job/hang_pattern.h"

/* Ready for use when zeroed. */
struct launch_trees {
    struct map by_job;
    struct VEC(struct launch *) live; /* those with a rank that was seen alive */
    struct launch *latest;
    bool is_whole_job; /* every rank that is running has a record */
};

/* Returns the cause to merge the record under. The live ranks at one place share one. */
const char *launch_trees_add(struct arena *arena, struct launch_trees *trees,
                             const struct run_record *record);
/* After the last record, and before merge_close. Makes the shown ranks' group the first, and those
 * that only wait its victims. The pattern is none if the records hold no verdict for the job. */
struct job_hang launch_trees_conclude(struct launch_trees *trees, struct merge *merge);
