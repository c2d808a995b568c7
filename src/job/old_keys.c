/* The key comes from judging the report inside the record again, which costs far more than merging
 * the record. So it is done once for each verdict that reads differently. */
#include "job/old_keys.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "job/saved.h"
#include "job/starts.h"

#define AFTER_VERDICT "\"findings\":"

static bool follows(const char *report, const char *at, const char *words)
{
    size_t length = strlen(words);
    return (size_t)(at - report) >= length && memcmp(at - length, words, length) == 0;
}

/* Of a number: a JSON one, such as a pid; a thread or process in a sentence; or an address. An
 * offset, as in app+0x1132, tells causes apart. */
static bool varies_by_rank(const char *report, const char *at)
{
    return follows(report, at, "\":") || follows(report, at, "thread ") ||
           follows(report, at, "pid ") || (text_starts(at, "0x") && follows(report, at, " "));
}

/* A hash of the report up to the end of its verdict, less what varies between ranks. */
static uint64_t fingerprint(const char *report)
{
    uint64_t hash = 0;
    const char *end = strstr(report, AFTER_VERDICT), *rest = report;
    if (!end)
        return 0;
    for (const char *at = report; (at += strcspn(at, "0123456789")) < end; at++) {
        if (!varies_by_rank(report, at))
            continue;
        hash = hash_bytes(hash, rest, at - rest);
        while (isalnum((unsigned char)*at))
            at++;
        rest = at;
    }
    return hash_bytes(hash, rest, end - rest);
}

static const char *derive(struct arena *arena, const struct run_record *record)
{
    SCRATCH_ARENA(scratch);
    struct report report = {0};
    bool known = saved_read(&scratch, record->report, strlen(record->report), &report, NULL) &&
                 report.verdict.key;
    return arena_strdup(arena, known ? report.verdict.key : record->cause);
}

const char *old_keys_cause(struct old_keys *keys, const struct run_record *record)
{
    struct arena *arena = &keys->arena;
    if (record->keyed || record->healthy || record->victim)
        return record->cause;
    uint64_t run = starts_hash_run(record, record->pid);
    /* It has the verdict after the probe, but belongs with the one before. */
    uint32_t place = record->kind == RECORD_AMENDMENT ? hash_table_get(&keys->by_run, run) : 0;
    if (place)
        return keys->causes.at[place - 1];
    uint64_t verdict = hash_text(fingerprint(record->report), record->cause);
    if (!(place = hash_table_get(&keys->by_verdict, verdict))) {
        vec_add(arena, &keys->causes, derive(arena, record));
        hash_table_set(&keys->by_verdict, verdict, place = keys->causes.count);
    }
    hash_table_set(&keys->by_run, run, place);
    return keys->causes.at[place - 1];
}

void old_keys_free(struct old_keys *keys)
{
    arena_free(&keys->arena);
    hash_table_free(&keys->by_verdict);
    hash_table_free(&keys->by_run);
}
