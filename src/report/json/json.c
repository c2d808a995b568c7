/* Between a report and its text in JSON. */
#include "report/json/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/json/report_json.h"
#include "report/json/unknown.h"

#define NO_BREAK_SPACE "\u00a0"

enum { DIGITS = 15 };

const char *json_take_text(struct arena *arena, json_t *value, size_t layout)
{
    char *dumped = must_have(json_dumps(value, layout | JSON_PRESERVE_ORDER | JSON_ENSURE_ASCII |
                                                   JSON_REAL_PRECISION(DIGITS)));
    json_decref(value);
    const char *text = arena_printf(arena, layout & JSON_COMPACT ? "%s" : "%s\n", dumped);
    free(dumped);
    return text;
}

json_t *json_report_tree(const struct report *report)
{
    json_t *root = must_have(json_pack("{s:i}", "schema", REPORT_SCHEMA));
    schema_write(&report_schema, report, root);
    unknowns_restore(root, &report->unknowns);
    return root;
}

const char *json_report_text(struct arena *arena, const struct report *report)
{
    return json_take_text(arena, json_report_tree(report), JSON_INDENT(1));
}

/* What the rules rely on, and the published schema does not require. */
static const char *missing_name(const struct process *process)
{
    if (process->culprit.known && !process->culprit.constructor.object)
        return "constructor";
    vec_each (obstacle, &process->loading.obstacles)
        vec_each (clue, &obstacle->clues)
            if (!clue->subject)
                return "subject";
    return NULL;
}

bool json_report_from_tree(struct arena *arena, const json_t *root, struct report *report,
                           struct error *error)
{
    json_int_t schema = json_integer_value(json_object_get(root, "schema"));
    struct error detail;
    if (schema > REPORT_SCHEMA && json_object_get(root, "verdict"))
        return error_set(error, "it has schema %lld, from a newer cudiag; this one reads up to %d",
                         schema, REPORT_SCHEMA);
    if (!json_object_get(root, "schema") || !json_object_get(root, "verdict"))
        return error_set(error, "it is JSON, but not a cudiag report");
    if (schema < 1)
        return error_set(error, "it is damaged: \"schema\" has a wrong value");
    json_t *members = must_have(json_copy((json_t *)root));
    json_object_del(members, "schema");
    bool whole = schema_read(arena, &report_schema, members, report, &report->unknowns, &detail);
    json_decref(members);
    if (!whole)
        return error_set(error, "it is damaged: %s", detail.text);
    if (report->verdict_process >= (int)report->evidence.processes.count)
        return error_set(error, "it is damaged: \"verdict_process\" is not among the processes");
    vec_each (process, &report->evidence.processes)
        if (missing_name(process))
            return error_set(error, "it is damaged: \"%s\" is missing", missing_name(process));
    return true;
}

/* HTML mail indents with no-break spaces. */
static void unbreak_indentation(char *text)
{
    for (char *at = text; (at = strchr(at, '\n'));)
        for (at++; *at == ' ' || text_starts(at, NO_BREAK_SPACE); at++)
            if (*at != ' ')
                at[0] = at[1] = ' ';
}

bool json_report_read(struct arena *arena, const char *text, size_t size, struct report *report,
                      struct error *error)
{
    SCRATCH_ARENA(scratch);
    json_error_t problem;
    const char *start = text_skip_bom(text);
    size -= start - text;
    if (!size)
        return error_set(error, "it is empty");
    if (text_starts(start, "cudiag: "))
        return error_set(error, "it is a report in text; only one saved by --json can be read");
    char *copy = memcpy(arena_alloc(&scratch, size + 1), start, size);
    unbreak_indentation(copy);
    json_t *root = json_loadb(copy, size, 0, &problem);
    if (!root)
        return error_set(error, "it is not JSON in UTF-8, or is cut short: line %d: %s",
                         problem.line, problem.text);
    bool done = json_report_from_tree(arena, root, report, error);
    json_decref(root);
    return done;
}
