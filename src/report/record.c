/* "cudiag-record 1", a small JSON object, the facts, the JSON report and "end", with tabs between.
 * Only the small object is parsed for every run, which is what makes 100,000 of them quick. */
#include "report/record.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/json.h"
#include "report/schema.h"

#define RECORD_END "\tend"

static const struct schema head_schema = SCHEMA(
    struct run_record, REQUIRED_FIELD(struct run_record, id),
    REQUIRED_FIELD(struct run_record, summary), REQUIRED_FIELD(struct run_record, cause),
    REQUIRED_FIELD(struct run_record, host), OPTIONAL_FIELD(struct run_record, job),
    REQUIRED_FIELD(struct run_record, program),
    FIELD_AS("rank", struct run_record, rank, .kind = FIELD_INT, .presence = UNLESS_NEGATIVE),
    OPTIONAL_FIELD(struct run_record, size), FIELD(struct run_record, time_ns),
    OPTIONAL_FIELD(struct run_record, healthy), OPTIONAL_FIELD(struct run_record, victim),
    OPTIONAL_FIELD(struct run_record, amends));

const char *record_text(struct arena *arena, const struct run_record *record)
{
    json_t *head = must_have(json_object());
    schema_write(&head_schema, record, head);
    /* It starts on a line of its own, whatever was cut short before it. */
    return arena_printf(arena, "\n" RECORD_PREFIX "%d\t%s\t%s\t%s" RECORD_END "\n", REPORT_SCHEMA,
                        json_take_text(arena, head, JSON_COMPACT), record->facts, record->report);
}

enum record_state record_parse(struct arena *arena, char *line, struct run_record *record)
{
    struct error ignored;
    line = (char *)text_without_mark(line);
    line[strcspn(line, "\r\n")] = 0;
    if (!*line)
        return RECORD_BLANK;
    if (!text_starts(line, RECORD_PREFIX) || !text_ends(line, RECORD_END))
        return RECORD_DAMAGED;
    line[strlen(line) - strlen(RECORD_END)] = 0;
    if (strtol(strsep(&line, "\t") + strlen(RECORD_PREFIX), NULL, 10) > REPORT_SCHEMA)
        return RECORD_TOO_NEW;
    const char *head_text = strsep(&line, "\t");
    char *last_tab = line ? strrchr(line, '\t') : NULL;
    if (!last_tab)
        return RECORD_DAMAGED;
    *last_tab = 0;
    *record = (struct run_record){.facts = line, .report = last_tab + 1};
    json_t *head = json_loads(head_text, 0, NULL);
    bool whole = json_is_object(head) && schema_read(arena, &head_schema, head, record, &ignored);
    json_decref(head);
    return whole ? RECORD_WHOLE : RECORD_DAMAGED;
}
