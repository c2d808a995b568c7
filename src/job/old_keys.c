/* The key comes from judging the report inside the record again, which costs far more than merging
 * the record. So it is done once for each verdict that reads differently. */
#include "job/old_keys.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "job/saved.h"

#define AFTER_VERDICT "\"findings\":"

/* A JSON number, such as a pid, or an address. An offset, as in app+0x1132, tells causes apart. */
static bool varies_by_rank(const char *at)
{
    return isdigit((unsigned char)*at) &&
           (strncmp(at - 2, "\":", 2) == 0 || (text_starts(at, "0x") && at[-1] == ' '));
}

/* A hash of the report up to the end of its verdict, less what varies between ranks. */
static uint64_t fingerprint(const char *report)
{
    uint64_t hash = 0;
    const char *end = strstr(report, AFTER_VERDICT);
    for (const char *at = report; end && at < end; at++) {
        if (at - report >= 2 && varies_by_rank(at))
            while (isalnum((unsigned char)*at))
                at++;
        hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    }
    return hash;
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
    void **of_run =
        map_place(arena, &keys->by_run,
                  arena_printf(arena, "%s %d %d", record->host, record->rank, record->pid));
    /* It has the verdict after the probe, but belongs with the one before. */
    if (record->kind == RECORD_AMENDMENT && *of_run)
        return *of_run;
    void **key = map_place(
        arena, &keys->by_verdict,
        arena_printf(arena, "%" PRIx64 " %s", fingerprint(record->report), record->cause));
    if (!*key)
        *key = (void *)derive(arena, record);
    return *of_run = *key;
}
