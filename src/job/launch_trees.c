/* A folder may hold the records of several launches, which their job names tell apart. */
#include "job/launch_trees.h"

#include <sys/param.h>

#include "base/text.h"
#include "model/mpi_call.h"

/* The hangs of further launches are merged by their keys, like any other cause. */
enum { LAUNCH_LIMIT = 10000, LIVE_LIMIT = 8 };

struct launch {
    const char *job;
    struct rank_tree tree;
    int starts, ends; /* how many records of each kind */
    bool is_live;
    int64_t first_look_ns, first_failure_ns; /* 0: none */
};

static struct launch *launch_of(struct arena *arena, struct launch_trees *trees,
                                const struct run_record *record)
{
    const char *job = record->job ? record->job : "";
    struct launch *launch = trees->latest && text_equal(trees->latest->job, job)
                                ? trees->latest
                                : map_get(&trees->by_job, job);
    if (!launch && trees->by_job.count < LAUNCH_LIMIT) {
        launch = arena_alloc(arena, sizeof *launch);
        launch->job = arena_strdup(arena, job);
        *map_place(arena, &trees->by_job, launch->job) = launch;
    }
    return trees->latest = launch;
}

static void keep_earliest(int64_t *earliest_ns, int64_t time_ns)
{
    *earliest_ns = *earliest_ns ? MIN(*earliest_ns, time_ns) : time_ns;
}

/* Two places can have one key, and each needs a report of its own. */
static const char *cause_of_place(struct arena *arena, const struct launch *launch,
                                  const struct run_record *record)
{
    vec_each (branch, &launch->tree.branches)
        if (position_is_live(&record->position) && position_is_live(&(*branch)->position) &&
            text_equal((*branch)->run, record->cause))
            return arena_printf(arena, "%s %zu", record->cause, launch->tree.branches.count);
    return arena_strdup(arena, record->cause);
}

const char *launch_trees_add(struct arena *arena, struct launch_trees *trees,
                             const struct run_record *record)
{
    struct launch *launch =
        record->rank >= 0 && record->size != 1 ? launch_of(arena, trees, record) : NULL;
    if (!launch)
        return record->cause;
    launch->starts += record->kind == RECORD_START;
    launch->ends += record->kind == RECORD_END;
    launch->tree.size = MAX(launch->tree.size, record->size);
    if (record->kind == RECORD_START)
        return record->cause;
    bool is_live = position_is_live(&record->position);
    if (is_live && !launch->is_live) {
        if (trees->live.count == LIVE_LIMIT)
            return record->cause;
        launch->is_live = true;
        vec_add(arena, &trees->live, launch);
    }
    struct branch *branch = rank_tree_add(arena, &launch->tree, record->rank, &record->position);
    if (is_live)
        keep_earliest(&launch->first_look_ns, record->time_ns);
    else if (record->position.state == RANK_FAILED)
        keep_earliest(&launch->first_failure_ns, record->time_ns);
    if (branch->first_rank == record->rank && !text_equal(branch->host, record->host))
        branch->host = arena_strdup(arena, record->host);
    if (!branch->run)
        branch->run = cause_of_place(arena, launch, record);
    return is_live ? branch->run : record->cause;
}

/* Past MPI_Init all ranks have come, so under --collect one with no record has only lost it. */
static bool is_complete(const struct launch *launch, bool is_whole_job)
{
    bool waits_in_init = false;
    vec_each (branch, &launch->tree.branches)
        waits_in_init |= mpi_call_gathers_ranks((*branch)->position.call);
    return is_whole_job || (waits_in_init && launch->starts == launch->ends);
}

/* A rank that started late may have failed because the others had been ended. */
static void excuse_late_failures(const struct launch *launch)
{
    vec_each (branch, &launch->tree.branches)
        if ((*branch)->position.state == RANK_FAILED &&
            launch->first_failure_ns > launch->first_look_ns)
            (*branch)->position.state = RANK_UNSEEN;
}

static struct job_hang likeliest(struct arena *arena, struct launch_trees *trees)
{
    struct job_hang hang = {0};
    vec_each (each, &trees->live) {
        struct launch *launch = *each;
        launch->tree.is_complete = is_complete(launch, trees->is_whole_job);
        excuse_late_failures(launch);
        rank_tree_close(arena, &launch->tree);
        hang = hang_pattern_likelier(hang, hang_pattern_of(&launch->tree));
    }
    return hang;
}

struct job_hang launch_trees_conclude(struct launch_trees *trees, struct merge *merge)
{
    struct job_hang hang = likeliest(merge->arena, trees);
    struct outcome_group *shown = hang.pattern ? map_get(&merge->causes, hang.shown->run) : NULL;
    if (!shown || !*shown->first.report)
        return (struct job_hang){0};
    bool is_stuck = hang_pattern_is_stuck(&hang);
    vec_each (branch, &hang.tree->branches) {
        struct outcome_group *group = map_get(&merge->causes, (*branch)->run);
        if (!group || group == shown || !position_is_live(&(*branch)->position) ||
            hang.pattern == PATTERN_APART)
            continue;
        group->first.victim = is_stuck || !group->first.healthy;
        group->first.healthy = !group->first.victim;
        group->first.id = group->first.victim ? "hang" : group->first.id;
        group->first.summary = position_state_words(merge->arena, &(*branch)->position);
    }
    shown->time_ns = INT64_MIN;
    if (is_stuck && shown->first.healthy) {
        shown->first.healthy = false;
        shown->first.id = "hang";
    }
    return hang;
}
