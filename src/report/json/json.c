/* The top level of the report. Scripts depend on these names: add, but never rename. */
#include "report/json/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/json/probe_json.h"
#include "report/json/schemas.h"

#define NO_BREAK_SPACE "\u00a0"

enum { DIGITS = 15 };

static const char *const severities[] = {"note", "warning", "error", NULL};
static const char *const actors[] = {"unknown", "user", "developer", "administrator", NULL};
static const char *const modes[] = {"run",        "no-run", "attach",   "probe",
                                    "link-modes", "merged", "compared", NULL};

static const struct schema finding_schema = SCHEMA(
    struct finding, REQUIRED_FIELD(struct finding, id),
    ENUM_FIELD(struct finding, severity, severities), REQUIRED_FIELD(struct finding, summary),
    FIELD(struct finding, evidence), FIELD(struct finding, fix),
    FIELD_AS("fix_verified", struct finding, fix_verified, .kind = FIELD_TRISTATE),
    OPTIONAL_FIELD(struct finding, subject), OPTIONAL_FIELD(struct finding, pid),
    OPTIONAL_FIELD(struct finding, key),
    FIELD_AS("actor", struct finding, actor, .kind = FIELD_ENUM, .names = actors,
             .presence = UNLESS_ZERO),
    FIELD_AS("facts", struct finding, facts, .kind = FIELD_FACTS, .presence = ADDED));

const struct schema rank_schema =
    SCHEMA(struct rank, FIELD(struct rank, launcher), FIELD(struct rank, number),
           OPTIONAL_FIELD(struct rank, size), OPTIONAL_FIELD(struct rank, job));

static const struct schema host_schema = SCHEMA(
    struct host, FIELD(struct host, name), FIELD(struct host, user), FIELD(struct host, home),
    FIELD(struct host, time_ns), FIELD(struct host, kernel), FIELD(struct host, glibc),
    FIELD(struct host, cpu), FIELD(struct host, cpu_features), FIELD(struct host, driver),
    FIELD(struct host, limits), FIELD(struct host, variable_names));

static const struct schema other_node_schema =
    SCHEMA(struct other_node, FIELD(struct other_node, name), FIELD(struct other_node, glibc),
           FIELD(struct other_node, glibc_needed), FIELD(struct other_node, glibc_needed_by));

static const struct schema difference_schema =
    SCHEMA(struct difference, REQUIRED_FIELD(struct difference, what),
           FIELD(struct difference, good), FIELD(struct difference, bad));

static const struct schema group_schema = SCHEMA(
    struct group, REQUIRED_FIELD(struct group, id), REQUIRED_FIELD(struct group, summary),
    FIELD(struct group, count), REQUIRED_FIELD(struct group, ranks),
    REQUIRED_FIELD(struct group, hosts), FIELD(struct group, programs), FIELD(struct group, victim),
    FIELD_AS("shown_rank", struct group, shown_rank, .kind = FIELD_INT,
             .presence = UNLESS_NEGATIVE),
    OPTIONAL_FIELD(struct group, shown_host),
    LIST_FIELD(struct group, differences, difference_schema, ALWAYS));

#define EVIDENCE(member, ...) FIELD_AS(#member, struct report, evidence.member, __VA_ARGS__)

const struct schema report_schema = SCHEMA(
    struct report, EVIDENCE(mode, .kind = FIELD_ENUM, .names = modes),
    EVIDENCE(program, .kind = FIELD_STRING, .presence = UNLESS_ZERO),
    EVIDENCE(pid, .kind = FIELD_INT, .presence = UNLESS_ZERO),
    STRUCT_FIELD(struct report, verdict, finding_schema, ALWAYS),
    LIST_FIELD(struct report, findings, finding_schema, ALWAYS),
    OPTIONAL_FIELD(struct report, findings_left_out),
    LIST_FIELD(struct report, groups, group_schema, UNLESS_ZERO),
    LIST_FIELD(struct report, differences, difference_schema, UNLESS_ZERO),
    EVIDENCE(host, .kind = FIELD_STRUCT, .schema = &host_schema, .presence = UNLESS_ZERO),
    EVIDENCE(rank, .kind = FIELD_STRUCT, .schema = &rank_schema, .presence = UNLESS_ZERO),
    FIELD_AS("target", struct report, evidence.other_node, .kind = FIELD_STRUCT,
             .schema = &other_node_schema, .presence = UNLESS_ZERO),
    EVIDENCE(interrupted, .kind = FIELD_BOOL, .presence = UNLESS_ZERO),
    FIELD_AS("verdict_process", struct report, verdict_process, .kind = FIELD_INT,
             .presence = UNLESS_NEGATIVE),
    EVIDENCE(outcome, .kind = FIELD_STRUCT, .schema = &outcome_schema),
    EVIDENCE(unseen, .kind = FIELD_STRINGS),
    EVIDENCE(oom_kills, .kind = FIELD_INT, .presence = UNLESS_ZERO),
    EVIDENCE(probe, .kind = FIELD_STRUCT, .schema = &probe_schema),
    EVIDENCE(gpu_node, .kind = FIELD_STRUCT, .schema = &gpu_node_schema, .presence = UNLESS_ZERO),
    EVIDENCE(link_modes, .kind = FIELD_LIST, .schema = &link_mode_schema),
    EVIDENCE(processes, .kind = FIELD_LIST, .schema = &process_schema));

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
    return root;
}

const char *json_report_text(struct arena *arena, const struct report *report)
{
    return json_take_text(arena, json_report_tree(report), JSON_INDENT(1));
}

bool json_report_from_tree(struct arena *arena, const json_t *root, struct report *report,
                           struct error *error)
{
    json_int_t schema = json_integer_value(json_object_get(root, "schema"));
    struct error detail;
    if (schema > REPORT_SCHEMA && json_object_get(root, "verdict"))
        return error_set(error, "it has schema %lld, from a newer cudiag; this one reads up to %d",
                         schema, REPORT_SCHEMA);
    if (schema < 1 || !json_object_get(root, "verdict"))
        return error_set(error, "it is JSON, but not a cudiag report");
    if (!schema_read(arena, &report_schema, root, report, &detail))
        return error_set(error, "it is damaged: %s", detail.text);
    if (report->verdict_process >= (int)report->evidence.processes.count)
        return error_set(error, "it is damaged: \"verdict_process\" is not among the processes");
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
    const char *start = text_without_mark(text);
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
