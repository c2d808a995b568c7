/* Parsing a head costs many times what the rest of a merge does, and the heads of a job differ in
 * a few plain values only. So those are cut out, and the pattern that remains is parsed once, with
 * markers in their places. A marker that does not come out in its field shows that the cut was
 * wrong, and such heads are parsed as they are. */
#include "report/json/record_head.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "report/json/json.h"
#include "report/json/position_json.h"
#include "report/json/probe_json.h"

enum { KEPT_BYTES = 2 << 20, INT_DIGITS = 9, INT64_DIGITS = 19 };

#define NUMBER_MARKER "-1234567891"
#define TEXT_MARKER "\x7f-marker"
enum { NUMBER_MARKER_VALUE = -1234567891 };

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
    STRUCT_FIELD(struct run_record, position, position_schema, UNLESS_ZERO),
    LIST_FIELD(struct run_record, gpu_rates, gpu_rate_schema, UNLESS_ZERO));

#define VARYING(member)                                                                            \
    {                                                                                              \
        "\"" #member "\"", sizeof #member + 1, offsetof(struct run_record, member),                \
            FIELD_KIND_OF(struct run_record, member)                                               \
    }
static const struct varying {
    const char *quoted_name;
    size_t length, offset;
    enum field_kind kind;
} varying[] = {VARYING(summary), VARYING(host), VARYING(rank), VARYING(time_ns), VARYING(pid)};

struct cuts {
    size_t count;
    struct cut {
        const struct varying *field;
        char *start, *end;
        int64_t number;
    } at[COUNT_OF(varying)];
};

const char *record_head_text(struct arena *arena, const struct run_record *record)
{
    json_t *head = must_have(json_object());
    schema_write(&head_schema, record, head);
    return json_take_text(arena, head, JSON_COMPACT);
}

/* A record of an unknown kind may be no run at all, so it cannot be counted as one. */
static enum record_state parse(struct record_heads *heads, const char *text,
                               struct run_record *record)
{
    struct unknowns unknowns = {0};
    struct error ignored;
    *record = (struct run_record){0};
    heads->parsed_bytes += sizeof *record + strlen(text);
    json_t *head = json_loads(text, 0, NULL);
    bool whole = schema_read(&heads->arena, &head_schema, head, record, &unknowns, &ignored);
    json_decref(head);
    return !enum_is_known(record->kind) ? RECORD_TOO_NEW : whole ? RECORD_WHOLE : RECORD_DAMAGED;
}

/* Only what means the same to any reader: printable ASCII without escapes. */
static bool cut_text(struct cut *cut)
{
    char *at = cut->start;
    if (*at++ != '"')
        return false;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    cut->end = at + 1;
    return *at == '"';
}

static bool cut_number(struct cut *cut, int most_digits)
{
    uint64_t number = 0;
    for (cut->end = cut->start; isdigit((unsigned char)*cut->end); cut->end++)
        number = number * 10 + (*cut->end - '0');
    long digits = cut->end - cut->start;
    cut->number = (int64_t)number;
    return digits && digits <= most_digits && number <= INT64_MAX &&
           (digits == 1 || *cut->start != '0');
}

static bool cut_value(struct cut *cut)
{
    while (*cut->start == ' ')
        cut->start++;
    enum field_kind kind = cut->field->kind;
    return kind == FIELD_STRING ? cut_text(cut)
                                : cut_number(cut, kind == FIELD_INT ? INT_DIGITS : INT64_DIGITS);
}

static const struct varying *named_before(const char *text, const char *colon)
{
    for (const struct varying *it = varying; it < varying + COUNT_OF(varying); it++)
        if ((size_t)(colon - text) >= it->length && (colon - it->length)[1] == it->quoted_name[1] &&
            memcmp(colon - it->length, it->quoted_name, it->length) == 0)
            return it;
    return NULL;
}

/* Returns the hash of what remains. Each field is cut once at most. */
static uint64_t find_cuts(char *text, size_t length, struct cuts *cuts)
{
    uint64_t hash = 0;
    bool is_cut[COUNT_OF(varying)] = {0};
    char *rest = text;
    cuts->count = 0;
    for (char *at = text; cuts->count < COUNT_OF(varying) && (at = strchr(at, ':')); at++) {
        struct cut cut = {named_before(rest, at), .start = at + 1};
        if (!cut.field || is_cut[cut.field - varying] || !cut_value(&cut))
            continue;
        is_cut[cut.field - varying] = true;
        cuts->at[cuts->count++] = cut;
        hash = hash_bytes(hash, rest, cut.start - rest);
        rest = cut.end;
        at = rest - 1;
    }
    return hash_bytes(hash, rest, text + length - rest);
}

static bool holds_marker(const struct run_record *record, const struct varying *field)
{
    const void *member = (const char *)record + field->offset;
    if (field->kind == FIELD_STRING)
        return text_equal(*(const char *const *)member, TEXT_MARKER);
    return (field->kind == FIELD_INT ? *(const int *)member : *(const int64_t *)member) ==
           NUMBER_MARKER_VALUE;
}

/* NULL if it cannot stand for the heads that have it. */
static const struct run_record *parse_pattern(struct record_heads *heads, const char *text,
                                              const struct cuts *cuts)
{
    static const char text_marker[] = "\"" TEXT_MARKER "\"";
    SCRATCH_ARENA(scratch);
    char *pattern = arena_alloc(&scratch, strlen(text) + 1 + cuts->count * sizeof NUMBER_MARKER),
         *end = pattern;
    _Static_assert(sizeof text_marker <= sizeof NUMBER_MARKER, "there is room for either");
    for (const struct cut *cut = cuts->at; cut < cuts->at + cuts->count; text = cut++->end)
        end = stpcpy(mempcpy(end, text, cut->start - text),
                     cut->field->kind == FIELD_STRING ? text_marker : NUMBER_MARKER);
    stpcpy(end, text);
    struct run_record *record = arena_alloc(&heads->arena, sizeof *record);
    bool fits = parse(heads, pattern, record) == RECORD_WHOLE;
    for (size_t i = 0; i < cuts->count; i++)
        fits &= holds_marker(record, cuts->at[i].field);
    return fits ? record : NULL;
}

static void put_back(const struct cut *cut, struct run_record *record)
{
    void *member = (char *)record + cut->field->offset;
    if (cut->field->kind == FIELD_STRING) {
        cut->end[-1] = 0;
        *(const char **)member = cut->start + 1;
    } else if (cut->field->kind == FIELD_INT) {
        *(int *)member = (int)cut->number;
    } else {
        *(int64_t *)member = cut->number;
    }
}

enum record_state record_head_read(struct record_heads *heads, char *text, size_t length,
                                   struct run_record *record)
{
    if (heads->parsed_bytes > KEPT_BYTES)
        record_heads_free(heads);
    struct cuts cuts;
    uint64_t hash = find_cuts(text, length, &cuts);
    uint32_t number = hash_table_get(&heads->by_pattern, hash);
    if (!number) {
        vec_add(&heads->arena, &heads->patterns, parse_pattern(heads, text, &cuts));
        hash_table_set(&heads->by_pattern, hash, number = heads->patterns.count);
    }
    if (!heads->patterns.at[number - 1])
        return parse(heads, text, record);
    *record = *heads->patterns.at[number - 1];
    for (size_t i = 0; i < cuts.count; i++)
        put_back(&cuts.at[i], record);
    return RECORD_WHOLE;
}

void record_heads_free(struct record_heads *heads)
{
    arena_free(&heads->arena);
    hash_table_free(&heads->by_pattern);
    *heads = (struct record_heads){0};
}
