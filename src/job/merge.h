/* Groups the records of many runs by their cause. Memory grows by about 50 bytes for each run. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"
#include "job/rank_gaps.h"
#include "job/starts.h"
#include "job/tally.h"
#include "model/finding.h"

struct outcome_group {
    struct run_record first; /* the earliest, or the one that brought the probe's result */
    struct arena first_arena;
    int64_t time_ns; /* of the earliest */
    int count;
    struct numbers ranks;
    struct hash_table host_set;
    struct strings hosts, programs;
    struct tally at_start, at_end;
};

struct merge {
    struct arena *arena;
    struct map causes, argument_set;
    struct hash_table known_runs;
    struct strings other_arguments; /* of all records, since a difference may quote any */
    struct VEC(struct outcome_group *) groups;
    struct map warning_keys;
    struct VEC(struct outcome_group *) warnings; /* of healthy runs; `first.cause` is the key */
    struct starts starts;
    struct tally victims_at_start;
    struct rank_gaps rank_gaps;
    int runs, left_out, warnings_left_out;
};

/* Keeps nothing of the record's memory. A run that is given twice counts once. */
void merge_add(struct merge *merge, const struct run_record *record);
/* After the last record of a file: a rank that started and did not end was killed outright. */
void merge_end_file(struct merge *merge);
/* Sorts the groups: causes in order of time, then the launcher's victims, then the healthy. */
void merge_close(struct merge *merge);
/* `finding` is the verdict of the group's first run; NULL for the runs that share a warning. */
struct group merge_describe(struct merge *merge, struct outcome_group *group,
                            const struct finding *finding);
/* Adds a line for each thing that the records leave open. */
void merge_tell_gaps(struct merge *merge, struct strings *gaps);
void merge_free(struct merge *merge);
