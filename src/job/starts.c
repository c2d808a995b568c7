/* One file may hold a whole job whose ranks were all killed, so a start must be small. */
#include "job/starts.h"

#include <stdlib.h>

#include "base/text.h"

/* So many that have ended are dropped together. */
enum { DROPPED_AT_ONCE = 256 };

struct start {
    const struct run_record *pattern; /* what it shares with others */
    const char *host;
    size_t properties;
    int64_t time_ns;
    int rank;
    bool is_open;
};

uint64_t starts_hash_run(const struct run_record *record, int64_t number)
{
    return hash_number(hash_number(hash_text(0, record->host), record->rank), number);
}

static bool fits(const struct run_record *pattern, const struct run_record *record)
{
    return pattern->size == record->size && pattern->keyed == record->keyed &&
           pattern->healthy == record->healthy && pattern->victim == record->victim &&
           text_equal(pattern->program, record->program) && text_equal(pattern->id, record->id) &&
           text_equal(pattern->summary, record->summary) &&
           text_equal(pattern->cause, record->cause) &&
           (pattern->job == record->job || text_equal(pattern->job, record->job));
}

static const struct run_record *pattern_of(struct starts *starts, const struct run_record *record)
{
    struct arena *arena = &starts->arena;
    struct run_record *pattern = map_get(&starts->patterns, record->program);
    if (pattern && fits(pattern, record))
        return pattern;
    pattern = arena_alloc(arena, sizeof *pattern);
    *pattern = (struct run_record){.kind = RECORD_START,
                                   .id = arena_strdup(arena, record->id),
                                   .summary = arena_strdup(arena, record->summary),
                                   .cause = arena_strdup(arena, record->cause),
                                   .job = arena_strdup(arena, record->job),
                                   .program = arena_strdup(arena, record->program),
                                   .size = record->size,
                                   .keyed = record->keyed,
                                   .healthy = record->healthy,
                                   .victim = record->victim,
                                   .properties = "",
                                   .report = ""};
    return *map_place(arena, &starts->patterns, pattern->program) = pattern;
}

static const char *keep_host(struct starts *starts, const char *host)
{
    const struct start *last = vec_last(&starts->all);
    return last && text_equal(last->host, host) ? last->host : arena_strdup(&starts->arena, host);
}

void starts_add(struct starts *starts, const struct run_record *record)
{
    if (!starts->open_count && starts->all.count >= DROPPED_AT_ONCE)
        starts_clear(starts);
    struct start start = {pattern_of(starts, record),
                          keep_host(starts, record->host),
                          similar_lists_add(&starts->properties, record->properties),
                          record->time_ns,
                          record->rank,
                          true};
    if (starts->all.count == starts->all.capacity) {
        starts->all.capacity = 2 * starts->all.count + DROPPED_AT_ONCE;
        starts->all.at = must_have(realloc(starts->all.at, starts->all.capacity * sizeof start));
    }
    starts->all.at[starts->all.count++] = start;
    starts->open_count++;
    hash_table_set(&starts->by_process, starts_hash_run(record, record->pid), starts->all.count);
}

const struct start *starts_close(struct starts *starts, const struct run_record *record)
{
    uint32_t place = hash_table_get(&starts->by_process, starts_hash_run(record, record->pid));
    struct start *start = place ? &starts->all.at[place - 1] : NULL;
    if (!start || !start->is_open)
        return NULL;
    start->is_open = false;
    starts->open_count--;
    return start;
}

const struct start *starts_next_open(const struct starts *starts, const struct start *start,
                                     struct run_record *record)
{
    size_t index = start ? start - starts->all.at + 1 : 0;
    while (index < starts->all.count && !starts->all.at[index].is_open)
        index++;
    if (index == starts->all.count)
        return NULL;
    start = &starts->all.at[index];
    *record = *start->pattern;
    record->host = start->host;
    record->rank = start->rank;
    record->time_ns = start->time_ns;
    return start;
}

const char *starts_properties(struct starts *starts, const struct start *start)
{
    return similar_lists_get(&starts->properties, start->properties);
}

void starts_clear(struct starts *starts)
{
    arena_free(&starts->arena);
    hash_table_free(&starts->by_process);
    similar_lists_clear(&starts->properties);
    starts->patterns = (struct map){0};
    starts->all.count = starts->open_count = 0;
}

void starts_free(struct starts *starts)
{
    starts_clear(starts);
    free(starts->all.at);
    similar_lists_free(&starts->properties);
}
