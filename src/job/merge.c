/* MPICH, and often Open MPI, end a job by SIGKILL. The other ranks are then known only by the
 * records of their start, which are compared with those of the failed ranks' start. */
#include "job/merge.h"

#include <stdlib.h>

#include "base/text.h"
#include "job/contrast.h"

enum { CAUSE_LIMIT = 200, WARNING_LIMIT = 20, PROGRAM_LIMIT = 50 };

static void keep_as_first(struct outcome_group *group, const struct run_record *record)
{
    struct arena *arena = &group->first_arena;
    arena_free(arena);
    group->first = (struct run_record){.kind = record->kind,
                                       .id = arena_strdup(arena, record->id),
                                       .summary = arena_strdup(arena, record->summary),
                                       .cause = arena_strdup(arena, record->cause),
                                       .host = arena_strdup(arena, record->host),
                                       .report = arena_strdup(arena, record->report),
                                       .job = arena_strdup(arena, record->job),
                                       .rank = record->rank,
                                       .keyed = record->keyed,
                                       .healthy = record->healthy,
                                       .victim = record->victim};
}

static struct outcome_group *group_for(struct merge *merge, const struct run_record *record)
{
    struct arena *arena = merge->arena;
    struct outcome_group *group = map_get(&merge->causes, record->cause);
    if (group || (merge->groups.count >= CAUSE_LIMIT && !record->healthy && !record->victim))
        return group;
    group = arena_alloc(arena, sizeof *group);
    *map_place(arena, &merge->causes, arena_strdup(arena, record->cause)) = group;
    vec_add(arena, &merge->groups, group);
    return group;
}

static bool is_new(struct arena *arena, struct map *set, const char *text)
{
    size_t count = set->count;
    map_intern(arena, set, text);
    return set->count > count;
}

/* A node's records come together as a rule, which spares most look-ups. */
static void join_host(struct arena *arena, struct outcome_group *group, const char *host)
{
    if (!(group->hosts.count && text_equal(*vec_last(&group->hosts), host)) &&
        !hash_table_set(&group->host_set, hash_text(0, host), 1))
        vec_add(arena, &group->hosts, arena_strdup(arena, host));
}

static void join(struct arena *arena, struct outcome_group *group, const struct run_record *record)
{
    if (!group->count++ || record->time_ns < group->time_ns) {
        group->time_ns = record->time_ns;
        if (group->first.kind != RECORD_AMENDMENT)
            keep_as_first(group, record);
    }
    if (record->rank >= 0)
        vec_add(arena, &group->ranks, record->rank);
    join_host(arena, group, record->host);
    if (group->programs.count < PROGRAM_LIMIT &&
        !strings_contain(&group->programs, record->program))
        vec_add(arena, &group->programs, arena_strdup(arena, record->program));
    if (record->kind == RECORD_END && *record->properties)
        tally_add(arena, &group->at_end, record->properties);
}

static void join_warnings(struct merge *merge, const struct run_record *record)
{
    struct arena *arena = merge->arena;
    struct run_record warned = *record;
    warned.properties = "";
    vec_each (key, &record->warnings) {
        struct outcome_group *group = map_get(&merge->warning_keys, *key);
        /* Each GPU and check has a key of its own, and an administrator needs them all. */
        size_t limit = text_starts(*key, "cuda-gpu-degraded ") ? CAUSE_LIMIT : WARNING_LIMIT;
        if (!group && merge->warnings.count < limit) {
            group = arena_alloc(arena, sizeof *group);
            *map_place(arena, &merge->warning_keys, arena_strdup(arena, *key)) = group;
            vec_add(arena, &merge->warnings, group);
        }
        warned.cause = *key;
        merge->warnings_left_out += !group;
        if (group)
            join(arena, group, &warned);
    }
}

/* `start` is the same run's first record, or NULL. */
static void count_run(struct merge *merge, const struct run_record *record,
                      const struct start *start)
{
    struct arena *arena = merge->arena;
    if (hash_table_set(&merge->known_runs, starts_hash_run(record, record->time_ns), 1))
        return;
    struct outcome_group *group = group_for(merge, record);
    merge->runs++;
    merge->left_out += !group;
    rank_gaps_add(arena, &merge->rank_gaps, record);
    vec_each (argument, &record->other_arguments)
        if (is_new(arena, &merge->argument_set, *argument))
            vec_add(arena, &merge->other_arguments, map_get(&merge->argument_set, *argument));
    if (group)
        join(arena, group, record);
    join_warnings(merge, record);
    if (group && start && !record->healthy)
        tally_add(arena, record->victim ? &merge->victims_at_start : &group->at_start,
                  starts_properties(&merge->starts, start));
}

void merge_add(struct merge *merge, const struct run_record *record)
{
    if (record->kind == RECORD_START)
        return starts_add(&merge->starts, record);
    const struct start *start = starts_close(&merge->starts, record);
    /* An amendment stands in for an end that was lost. */
    if (record->kind == RECORD_END || start)
        count_run(merge, record, start);
    struct outcome_group *group =
        record->kind == RECORD_AMENDMENT ? map_get(&merge->causes, record->cause) : NULL;
    if (group && group->first.kind != RECORD_AMENDMENT)
        keep_as_first(group, record);
}

void merge_end_file(struct merge *merge)
{
    struct run_record record;
    for (const struct start *start = NULL;
         (start = starts_next_open(&merge->starts, start, &record));)
        count_run(merge, &record, start);
    starts_clear(&merge->starts);
}

static int tier_of(const struct run_record *first)
{
    if (first->healthy || first->victim)
        return first->healthy ? 4 : 2 + (first->kind == RECORD_START);
    /* The rank that it lost may have been slower to end. The probe's two verdicts are warnings. */
    return text_ends(first->cause, " " NCCL_PEER_ENDED) ||
           text_equal(first->id, "cuda-gpu-degraded") || text_equal(first->id, "cuda-not-checked");
}

static int by_precedence(const void *a, const void *b)
{
    const struct outcome_group *one = *(struct outcome_group *const *)a,
                               *other = *(struct outcome_group *const *)b;
    if (tier_of(&one->first) != tier_of(&other->first))
        return tier_of(&one->first) - tier_of(&other->first);
    return (one->time_ns > other->time_ns) - (one->time_ns < other->time_ns);
}

void merge_close(struct merge *merge)
{
    if (merge->groups.count)
        qsort(merge->groups.at, merge->groups.count, sizeof *merge->groups.at, by_precedence);
}

static struct differences differences_of(const struct merge *merge,
                                         const struct outcome_group *group,
                                         const struct finding *finding)
{
    struct arena *arena = merge->arena;
    struct differences differences = {0};
    const struct outcome_group *healthy = map_get(&merge->causes, HEALTHY_CAUSE),
                               *victims = map_get(&merge->causes, VICTIM_CAUSE);
    if (healthy) {
        contrast_add(arena, &group->at_end, &healthy->at_end, true, finding, &differences);
        return differences;
    }
    contrast_add(arena, &group->at_start, &merge->victims_at_start, false, finding, &differences);
    /* A victim that was still in its wrapper script had another environment. */
    if (victims && victims->programs.count == 1 &&
        strings_contain(&group->programs, *victims->programs.at))
        contrast_add(arena, &group->at_end, &victims->at_end, false, finding, &differences);
    return differences;
}

struct group merge_describe(struct merge *merge, struct outcome_group *group,
                            const struct finding *finding)
{
    struct arena *arena = merge->arena;
    const struct run_record *first = &group->first;
    struct group described = {.id = arena_strdup(arena, first->id),
                              .summary = arena_strdup(arena, first->summary),
                              .count = group->count,
                              .ranks = ranges_of_numbers(arena, &group->ranks),
                              .hosts = ranges_of_hosts(arena, &group->hosts),
                              .programs = group->programs,
                              .victim = first->victim,
                              .shown_rank = -1};
    if (first->healthy || first->victim || !finding)
        return described;
    described.summary = finding->summary;
    described.shown_rank = first->rank;
    described.shown_host = arena_strdup(arena, first->host);
    described.differences = differences_of(merge, group, finding);
    return described;
}

void merge_tell_gaps(struct merge *merge, struct strings *gaps)
{
    rank_gaps_tell(merge->arena, &merge->rank_gaps, gaps);
    if (merge->left_out)
        vec_add(merge->arena, gaps,
                arena_printf(merge->arena, "%d failed run%s, with causes beyond the first %d",
                             merge->left_out, text_plural(merge->left_out), CAUSE_LIMIT));
    if (merge->warnings_left_out)
        vec_add(merge->arena, gaps,
                arena_printf(merge->arena, "%d warning%s, of kinds beyond the first %zu",
                             merge->warnings_left_out, text_plural(merge->warnings_left_out),
                             merge->warnings.count));
}

static void free_group(struct outcome_group *group)
{
    arena_free(&group->first_arena);
    hash_table_free(&group->host_set);
    tally_free(&group->at_start);
    tally_free(&group->at_end);
}

void merge_free(struct merge *merge)
{
    vec_each (group, &merge->groups)
        free_group(*group);
    vec_each (group, &merge->warnings)
        free_group(*group);
    hash_table_free(&merge->known_runs);
    tally_free(&merge->victims_at_start);
    starts_free(&merge->starts);
}
