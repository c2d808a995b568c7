/* Groups the records of many runs by their cause. Memory grows by a few bytes for each run. */
#pragma once

#include "base/map.h"
#include "merge/ranges.h"
#include "model/finding.h"

struct outcome_group {
    struct run_record first; /* the earliest; its strings are on the heap */
    char *first_text;        /* which holds them */
    int count;
    struct numbers ranks;
    struct map host_set;
    struct strings hosts, programs;
    char *last_facts;      /* the next run's are usually the same */
    struct strings common; /* facts that every run has */
    struct map any;        /* of the healthy: facts that some run has */
    struct strings all;    /* the same, as a list */
};

struct merge {
    struct arena *arena;
    struct map causes, jobs;
    struct VEC(struct outcome_group *) groups;
    struct numbers ranks;
    int runs, size, left_out;
};

/* The record of a judged report, without its `report` text. */
struct run_record merge_record_of(struct arena *arena, const struct report *report);

/* Keeps nothing of the record's memory. */
void merge_add(struct merge *merge, const struct run_record *record);
/* Sorts the groups: causes in order of time, then the launcher's victims, then the healthy. */
void merge_close(struct merge *merge);
/* `finding` is the verdict of the group's first run. */
struct group merge_describe(struct merge *merge, struct outcome_group *group,
                            const struct finding *finding);
/* The ranks of the job that left no record, or NULL. */
const char *merge_missing_ranks(struct merge *merge);
void merge_free(struct merge *merge);
