/* "cudiag-record 1", a small JSON object, the properties, the JSON report and "end", with tabs
 * between. Only the small object is parsed for every run, which is what makes 100,000 of them
 * quick. */
#include "report/json/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "report/json/json.h"
#include "report/json/position_json.h"

#define RECORD_PREFIX "cudiag-record "
#define LAST_WORD "\tend"

enum { LINE_LIMIT = 16 << 20, LINES_PER_ARENA = 64 };

static const char *const kinds[] = {"end", "start", "amendment", NULL};

static const struct schema head_schema = SCHEMA(
    struct run_record, ENUM_FIELD(struct run_record, kind, kinds),
    REQUIRED_FIELD(struct run_record, id), REQUIRED_FIELD(struct run_record, summary),
    REQUIRED_FIELD(struct run_record, cause), REQUIRED_FIELD(struct run_record, host),
    OPTIONAL_FIELD(struct run_record, job), REQUIRED_FIELD(struct run_record, program),
    FIELD_AS("rank", struct run_record, rank, .kind = FIELD_INT, .presence = UNLESS_NEGATIVE),
    OPTIONAL_FIELD(struct run_record, size), FIELD(struct run_record, time_ns),
    OPTIONAL_FIELD(struct run_record, healthy), OPTIONAL_FIELD(struct run_record, victim),
    FIELD(struct run_record, pid), OPTIONAL_FIELD(struct run_record, keyed),
    OPTIONAL_FIELD(struct run_record, other_arguments), OPTIONAL_FIELD(struct run_record, warnings),
    STRUCT_FIELD(struct run_record, position, position_schema, UNLESS_ZERO));

bool record_is_at_start(const char *bytes, size_t size)
{
    return memmem(bytes, MIN(size, RECORD_SNIFFED), RECORD_PREFIX, strlen(RECORD_PREFIX));
}

const char *record_text(struct arena *arena, const struct run_record *record)
{
    json_t *head = must_have(json_object());
    schema_write(&head_schema, record, head);
    /* It starts on a line of its own, whatever was cut short before it. */
    return arena_printf(arena, "\n" RECORD_PREFIX "%d\t%s\t%s\t%s" LAST_WORD "\n", REPORT_SCHEMA,
                        json_take_text(arena, head, JSON_COMPACT), record->properties,
                        record->report);
}

/* A record of an unknown kind may be no run at all, so it cannot be counted as one. */
static enum record_state read_head(struct arena *arena, const char *text, struct run_record *record)
{
    struct unknowns unknowns = {0};
    struct error ignored;
    json_t *head = json_loads(text, 0, NULL);
    bool whole = schema_read(arena, &head_schema, head, record, &unknowns, &ignored);
    json_decref(head);
    return !enum_is_known(record->kind) ? RECORD_TOO_NEW : whole ? RECORD_WHOLE : RECORD_DAMAGED;
}

static enum record_state parse(struct arena *arena, char *line, struct run_record *record)
{
    if (!text_starts(line, RECORD_PREFIX))
        return RECORD_DAMAGED;
    if (strtol(line + strlen(RECORD_PREFIX), NULL, 10) > REPORT_SCHEMA)
        return RECORD_TOO_NEW;
    if (!text_ends(line, LAST_WORD))
        return RECORD_DAMAGED;
    line[strlen(line) - strlen(LAST_WORD)] = 0;
    strsep(&line, "\t");
    const char *head_text = strsep(&line, "\t");
    char *last_tab = line ? strrchr(line, '\t') : NULL;
    if (!last_tab)
        return RECORD_DAMAGED;
    *last_tab = 0;
    *record = (struct run_record){.properties = line, .report = last_tab + 1};
    return read_head(arena, head_text, record);
}

void record_read_all(FILE *file, void (*take)(void *context, const struct run_record *record),
                     void *context, int counts[RECORD_STATES])
{
    char *bytes = must_have(malloc(LINE_LIMIT));
    SCRATCH_ARENA(scratch);
    for (size_t lines = 1; fgets(bytes, LINE_LIMIT, file); lines++) {
        if (lines % LINES_PER_ARENA == 0)
            arena_free(&scratch);
        struct run_record record;
        /* A node that went down can leave zeros in the place of its last write. */
        bool zeros = !*bytes;
        char *line = (char *)text_skip_bom(bytes);
        for (char *end = line + strlen(line); end > line && strchr("\r\n ", end[-1]);)
            *--end = 0;
        if (!*line && !zeros)
            continue;
        enum record_state state = parse(&scratch, line, &record);
        counts[state]++;
        if (state == RECORD_WHOLE)
            take(context, &record);
    }
    free(bytes);
}
