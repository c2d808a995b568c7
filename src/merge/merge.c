/* A group differs from the healthy runs in a fact that all of its runs have, and none of those. */
#include "merge/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "merge/facts.h"

enum {
    CAUSE_LIMIT = 200,
    FACT_LIMIT = 200000,
    PROGRAM_LIMIT = 50,
    DIFFERENCE_LIMIT = 8,
    VALUE_LIMIT = 3,
    MISSING_LIMIT = 1 << 24
};

/* Replaced each time that an earlier run turns up, so it cannot live in the arena. */
static void keep_as_first(struct outcome_group *group, const struct run_record *record)
{
    char *text = must_have(malloc(strlen(record->summary) + strlen(record->report) + 2));
    free(group->first_text);
    group->first_text = text;
    group->first.summary = text;
    group->first.report = text = stpcpy(text, record->summary) + 1;
    strcpy(text, record->report);
    if (!record->amends)
        group->first.time_ns = record->time_ns;
}

static struct outcome_group *group_for(struct merge *merge, const struct run_record *record)
{
    struct arena *arena = merge->arena;
    struct outcome_group *group = map_get(&merge->causes, record->cause);
    if (group || record->amends ||
        (merge->groups.count >= CAUSE_LIMIT && !record->healthy && !record->victim))
        return group;
    group = arena_alloc(arena, sizeof *group);
    group->first = (struct run_record){.id = arena_strdup(arena, record->id),
                                       .healthy = record->healthy,
                                       .victim = record->victim};
    *map_place(arena, &merge->causes, arena_strdup(arena, record->cause)) = group;
    vec_add(arena, &merge->groups, group);
    return group;
}

static void remember(struct arena *arena, struct map *set, struct strings *list, const char *text)
{
    if (map_get(set, text))
        return;
    text = arena_strdup(arena, text);
    *map_place(arena, set, text) = set;
    if (list)
        vec_add(arena, list, text);
}

static void add_facts(struct merge *merge, struct outcome_group *group, const char *line)
{
    SCRATCH_ARENA(scratch);
    struct map present = {0};
    if (text_equal(group->last_facts, line))
        return;
    struct strings facts = text_split(group->last_facts ? &scratch : merge->arena, line, "\t");
    if (!group->last_facts)
        group->common = facts;
    free(group->last_facts);
    group->last_facts = must_have(strdup(line));
    vec_each (fact, &facts) {
        map_mark(&scratch, &present, *fact);
        if ((group->first.healthy || group->first.victim) && group->all.count < FACT_LIMIT)
            remember(merge->arena, &group->any, &group->all, *fact);
    }
    size_t kept = 0;
    vec_each (fact, &group->common)
        if (map_get(&present, *fact))
            group->common.at[kept++] = *fact;
    group->common.count = kept;
}

void merge_add(struct merge *merge, const struct run_record *record)
{
    struct arena *arena = merge->arena;
    struct outcome_group *group = group_for(merge, record);
    if (group && (!group->count || record->amends || record->time_ns < group->first.time_ns))
        keep_as_first(group, record);
    if (record->amends)
        return;
    merge->runs++;
    merge->size = record->size > merge->size ? record->size : merge->size;
    if (record->job)
        remember(arena, &merge->jobs, NULL, record->job);
    if (record->rank >= 0)
        vec_add(arena, &merge->ranks, record->rank);
    merge->left_out += !group;
    if (!group)
        return;
    group->count++;
    if (record->rank >= 0)
        vec_add(arena, &group->ranks, record->rank);
    remember(arena, &group->host_set, &group->hosts, record->host);
    if (group->programs.count < PROGRAM_LIMIT &&
        !strings_contain(&group->programs, record->program))
        vec_add(arena, &group->programs, arena_strdup(arena, record->program));
    add_facts(merge, group, record->facts);
}

/* A plain failure goes behind the specific ones: it is often a rank that lost its peer. */
static int tier_of(const struct run_record *first)
{
    return first->healthy ? 3 : first->victim ? 2 : text_equal(first->id, "program-failed");
}

static int by_precedence(const void *a, const void *b)
{
    const struct run_record *one = &(*(struct outcome_group *const *)a)->first,
                            *other = &(*(struct outcome_group *const *)b)->first;
    if (tier_of(one) != tier_of(other))
        return tier_of(one) - tier_of(other);
    return (one->time_ns > other->time_ns) - (one->time_ns < other->time_ns);
}

void merge_close(struct merge *merge)
{
    if (merge->groups.count)
        qsort(merge->groups.at, merge->groups.count, sizeof *merge->groups.at, by_precedence);
}

static const char *name_of(struct arena *arena, const char *fact)
{
    return arena_strndup(arena, fact, strcspn(fact, "="));
}

/* Where every other rank was killed, those stand for the healthy. */
static const struct outcome_group *reference_group(const struct merge *merge)
{
    const struct run_record *last = &merge->groups.at[merge->groups.count - 1]->first;
    return last->healthy || last->victim ? merge->groups.at[merge->groups.count - 1] : NULL;
}

static bool may_be_absent(const char *name)
{
    return text_starts(name, "variable") || text_starts(name, "CPU");
}

static struct differences differences_of(struct arena *arena, const struct outcome_group *group,
                                         const struct outcome_group *reference,
                                         const struct finding *finding)
{
    struct strings good = {0}, bad = {0};
    struct map bad_names = {0}, latest_names = {0}, shown = {0};
    struct strings latest = text_split(arena, group->last_facts, "\t");
    vec_each (fact, &latest)
        map_mark(arena, &latest_names, name_of(arena, *fact));
    vec_each (fact, &group->common)
        if (!map_get(&reference->any, *fact)) {
            vec_add(arena, &bad, *fact);
            map_mark(arena, &bad_names, name_of(arena, *fact));
        }
    vec_each (fact, &reference->all) {
        const char *name = name_of(arena, *fact);
        void **count = map_place(arena, &shown, name);
        bool lacked = may_be_absent(name) && !map_get(&latest_names, name) &&
                      strings_contain(&reference->common, *fact);
        if ((map_get(&bad_names, name) || lacked) && (uintptr_t)*count < VALUE_LIMIT) {
            *count = (void *)((uintptr_t)*count + 1);
            vec_add(arena, &good, *fact);
        }
    }
    struct differences all = facts_compare(arena, &good, &bad, finding), kept = {0};
    /* Different tests are different programs, with libraries of their own. */
    vec_each (difference, &all)
        if (kept.count < DIFFERENCE_LIMIT &&
            (difference->good || !text_starts(difference->what, "program")))
            vec_add(arena, &kept, *difference);
    return kept;
}

struct group merge_describe(struct merge *merge, struct outcome_group *group,
                            const struct finding *finding)
{
    struct arena *arena = merge->arena;
    const struct outcome_group *reference = reference_group(merge);
    struct group described = {.id = group->first.id,
                              .summary = arena_strdup(arena, group->first.summary),
                              .count = group->count,
                              .ranks = ranges_of_numbers(arena, &group->ranks),
                              .hosts = ranges_of_hosts(arena, &group->hosts),
                              .programs = group->programs,
                              .victim = group->first.victim};
    if (reference && !group->first.healthy && !group->first.victim)
        described.differences = differences_of(arena, group, reference, finding);
    return described;
}

const char *merge_missing_ranks(struct merge *merge)
{
    SCRATCH_ARENA(scratch);
    struct numbers missing = {0};
    if (merge->size <= 0 || merge->size > MISSING_LIMIT || merge->jobs.count > 1)
        return NULL;
    bool *seen = arena_alloc(&scratch, merge->size);
    vec_each (rank, &merge->ranks)
        if (*rank < merge->size)
            seen[*rank] = true;
    for (int rank = 0; rank < merge->size; rank++)
        if (!seen[rank])
            vec_add(&scratch, &missing, rank);
    return missing.count ? arena_strdup(merge->arena, ranges_of_numbers(&scratch, &missing)) : NULL;
}

void merge_free(struct merge *merge)
{
    vec_each (group, &merge->groups) {
        free((*group)->first_text);
        free((*group)->last_facts);
    }
}
