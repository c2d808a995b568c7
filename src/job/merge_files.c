/* A file that the user names must be readable. One that merely lies in a folder is reported, and
 * passed over. */
#include "job/merge_files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "job/collect.h"
#include "job/gpu_survey.h"
#include "job/launch_trees.h"
#include "job/old_keys.h"
#include "job/read_ahead.h"
#include "job/saved.h"
#include "report/json/mask/redact.h"
#include "report/json/record.h"
#include "report/json/unknown.h"
#include "rules/identify.h"
#include "rules/judge.h"

enum { SKIPPED_LIMIT = 10, LIST_LIMIT = 200 };

struct reading {
    bool redact;
    struct record_reader reader;
    struct merge merge;
    struct old_keys old_keys;
    struct launch_trees trees;
    struct gpu_survey gpus;
    struct job_hang hang;
    struct strings skipped;
    int skipped_count;
};

static void note_skipped(struct reading *reading, const struct error *error)
{
    if (reading->skipped_count++ < SKIPPED_LIMIT)
        vec_add(reading->merge.arena, &reading->skipped,
                arena_strdup(reading->merge.arena, error->text));
}

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static bool holds_records(const char *path)
{
    SCRATCH_ARENA(scratch);
    if (!has_type(path, S_IFREG))
        return false;
    if (text_ends(path, COLLECT_SUFFIX))
        return true;
    size_t size = 0;
    const char *head = file_read(&scratch, path, RECORD_SNIFFED, &size);
    return head && record_is_at_start(head, size);
}

static void take_record(void *context, const struct run_record *record)
{
    struct reading *reading = context;
    struct run_record keyed = *record;
    keyed.cause = old_keys_cause(&reading->old_keys, record);
    keyed.cause = launch_trees_add(reading->merge.arena, &reading->trees, &keyed);
    merge_add(&reading->merge, &keyed);
    gpu_survey_add(reading->merge.arena, &reading->gpus, record);
}

static void note_bad_records(struct reading *reading, const char *path,
                             const int counts[RECORD_STATES])
{
    static const char *const reasons[] = {
        [RECORD_DAMAGED] = "cut short or damaged", [RECORD_TOO_NEW] = "from a newer cudiag"};
    struct error error;
    for (enum record_state state = RECORD_DAMAGED; state < RECORD_STATES; state++)
        if (counts[state]) {
            error_set(&error, "%d record%s in %s, %s", counts[state], text_plural(counts[state]),
                      path, reasons[state]);
            note_skipped(reading, &error);
        }
    if (!counts[RECORD_WHOLE] && !counts[RECORD_DAMAGED] && !counts[RECORD_TOO_NEW]) {
        error_set(&error, "the records of %s, which is empty: the disk may have been full", path);
        note_skipped(reading, &error);
    }
}

static bool read_records(struct reading *reading, const char *path, struct error *error)
{
    int counts[RECORD_STATES] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot read %s: %m", path);
    record_read_all(&reading->reader, file, take_record, reading, counts);
    merge_end_file(&reading->merge);
    bool whole = !ferror(file) || error_set(error, "cannot read all of %s: %m", path);
    fclose(file);
    if (!whole)
        return false;
    note_bad_records(reading, path, counts);
    return true;
}

static bool read_file(struct reading *reading, const char *path, struct error *error)
{
    SCRATCH_ARENA(scratch);
    struct report report = {0};
    if (holds_records(path))
        return read_records(reading, path, error);
    if (!saved_load(&scratch, path, &report, error))
        return false;
    if (!saved_is_one_run(&report))
        return error_set(error, "cannot merge %s: %s", path, saved_why_not_one_run(&report));
    struct run_record record = collect_record(&scratch, &report);
    take_record(reading, &record);
    return true;
}

static int is_saved_file(const struct dirent *entry)
{
    return *entry->d_name != '.' &&
           (text_ends(entry->d_name, COLLECT_SUFFIX) || text_ends(entry->d_name, ".json"));
}

static bool read_folder(struct reading *reading, const char *folder, struct error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_saved_file, versionsort);
    if (count < 0)
        return error_set(error, "cannot read %s: %m", folder);
    struct read_ahead ahead = {folder, entries, .count = count};
    for (int i = 0; i < count; i++) {
        SCRATCH_ARENA(scratch);
        read_ahead_of(&ahead, i);
        const char *path = path_from(&scratch, folder, entries[i]->d_name);
        bool is_file = entries[i]->d_type == DT_REG || has_type(path, S_IFREG);
        if (!(is_file ? read_file(reading, path, error)
                      : error_set(error, "%s, which is not a file", path)))
            note_skipped(reading, error);
        free(entries[i]);
    }
    free(entries);
    return true;
}

/* For a group whose first record holds no report. */
static struct report stand_in(struct arena *arena, const struct run_record *first, bool redact)
{
    struct report report = {
        .verdict_process = -1,
        .evidence.outcome = {STAGE_MAIN, true, .exit_code = first->healthy ? 0 : -1}};
    if (first->kind == RECORD_START) {
        rules_judge(arena, &report);
        return report;
    }
    /* Without the report, nothing says which of its words are arguments. */
    bool withheld = redact && *first->report;
    report.verdict = (struct finding){.id = arena_strdup(arena, first->id),
                                      .severity = first->healthy ? SEVERITY_NOTE : SEVERITY_ERROR,
                                      .summary = withheld ? "(its words cannot be redacted)"
                                                          : arena_strdup(arena, first->summary)};
    rules_identify(arena, &report);
    if (first->keyed && !withheld)
        report.verdict.key = arena_strdup(arena, first->cause);
    if (*first->report)
        rules_amend(arena, &report.verdict, "The rest of its record is damaged.");
    return report;
}

static void add_all_arguments(const struct merge *merge, struct report *report)
{
    strings_append(merge->arena, &report->evidence.other_arguments, &merge->other_arguments);
}

/* A rank's number alone does not tell it from its like in another launch. */
static void name_launch(struct reading *reading, const struct run_record *first,
                        struct finding *finding)
{
    struct arena *arena = reading->merge.arena;
    size_t launches = rank_gaps_launches(&reading->merge.rank_gaps);
    if (launches < 2 || first->rank < 0)
        return;
    const char *whose = first->job && !first->healthy && !reading->redact
                            ? arena_printf(arena, "; rank %d here is that of %s", first->rank,
                                           text_shorten(arena, first->job, LIST_LIMIT))
                            : "";
    rules_amend(arena, finding,
                arena_printf(arena, "The records come from %zu launches%s.", launches, whose));
}

/* The first cause lends its whole report; the others their verdicts. */
static void add_group(struct reading *reading, struct outcome_group *group, struct report *merged)
{
    struct arena *arena = reading->merge.arena;
    const struct run_record *first = &group->first;
    struct report whole = {0};
    struct error ignored;
    if (!saved_read(arena, first->report, strlen(first->report), &whole, &ignored))
        whole = stand_in(arena, first, reading->redact);
    if (!merged->groups.count && reading->hang.pattern && whole.verdict_process >= 0 &&
        !unknowns_find_value(&whole.unknowns, ""))
        rules_judge_job(arena, &whole, &reading->hang);
    name_launch(reading, first, &whole.verdict);
    struct group described = merge_describe(&reading->merge, group, &whole.verdict);
    described.core_dumped = whole.verdict_process >= 0 &&
                            whole.evidence.processes.at[whole.verdict_process].outcome.core_dumped;
    /* Only the run's own report knows its arguments. */
    struct report shown = whole;
    shown.groups = (struct groups){&described, 1, 1};
    if (reading->redact) {
        add_all_arguments(&reading->merge, &shown);
        shown = redact_report(arena, &shown);
    }
    if (merged->groups.count) {
        saved_keep_arguments(arena, &shown, merged);
    } else {
        *merged = shown;
        /* The gaps are still to be masked, by this home folder and user. */
        merged->evidence.host = whole.evidence.host;
        merged->groups = (struct groups){0};
        merged->findings.count = merged->findings_left_out = 0;
        merged->unknowns = unknowns_without(arena, &shown.unknowns, "findings.");
    }
    if (!merged->groups.count || (!first->healthy && !first->victim)) {
        unknowns_move(arena, &shown.unknowns, "verdict.",
                      arena_printf(arena, "findings.%zu.", merged->findings.count),
                      &merged->unknowns);
        vec_add(arena, &merged->findings, shown.verdict);
    }
    vec_add(arena, &merged->groups, *shown.groups.at);
}

static const char *seen_in(struct arena *arena, const char *start, const struct group *runs,
                           bool succeeded)
{
    const char *hosts = text_shorten(arena, runs->hosts, LIST_LIMIT);
    if (!succeeded)
        return arena_printf(arena, "%s on %s.", start, hosts);
    return *runs->ranks ? arena_printf(arena, "%s in rank%s %s on %s, which succeeded.", start,
                                       text_plural(runs->count),
                                       text_shorten(arena, runs->ranks, LIST_LIMIT), hosts)
                        : arena_printf(arena, "%s in %d run%s that succeeded.", start, runs->count,
                                       text_plural(runs->count));
}

/* After the causes, so that those keep the order of the groups. */
static void add_warning(struct reading *reading, struct outcome_group *group, struct report *merged)
{
    struct arena *arena = reading->merge.arena;
    struct report whole = {0};
    struct error ignored;
    if (!saved_read(arena, group->first.report, strlen(group->first.report), &whole, &ignored))
        return;
    size_t index = 0;
    while (index < whole.findings.count &&
           !text_equal(whole.findings.at[index].key, group->first.cause))
        index++;
    if (index == whole.findings.count)
        return;
    struct group runs = merge_describe(&reading->merge, group, NULL);
    if (reading->redact) {
        add_all_arguments(&reading->merge, &whole);
        whole = redact_report(arena, &whole);
    }
    struct finding warning = whole.findings.at[index];
    vec_each (cause, &merged->findings)
        if (text_equal(cause->key, warning.key))
            return rules_amend(arena, cause,
                               seen_in(arena, "Also seen", &runs, group->first.healthy));
    rules_amend(arena, &warning, seen_in(arena, "Seen", &runs, group->first.healthy));
    saved_keep_arguments(arena, &whole, merged);
    vec_add(arena, &merged->findings, warning);
}

static struct strings gaps_of(struct reading *reading)
{
    struct arena *arena = reading->merge.arena;
    struct strings gaps = reading->skipped;
    int more = reading->skipped_count - SKIPPED_LIMIT;
    if (more > 0)
        vec_add(arena, &gaps,
                arena_printf(arena, "all or part of %d more file%s", more, text_plural(more)));
    merge_tell_gaps(&reading->merge, &gaps);
    return gaps;
}

static bool merge_all(struct reading *reading, const struct strings *paths, struct report *merged,
                      struct error *error)
{
    vec_each (path, paths)
        if (!(has_type(*path, S_IFDIR) ? read_folder : read_file)(reading, *path, error))
            return false;
    if (!reading->merge.runs)
        return error_set(error, "no report can be read in %s%s%s", paths->at[0],
                         reading->skipped.count ? ": " : "",
                         reading->skipped.count ? reading->skipped.at[0] : "");
    reading->hang = launch_trees_conclude(&reading->trees, &reading->merge);
    merge_close(&reading->merge);
    vec_each (group, &reading->merge.groups)
        add_group(reading, *group, merged);
    vec_each (group, &reading->merge.warnings)
        add_warning(reading, *group, merged);
    gpu_survey_conclude(reading->merge.arena, &reading->gpus, merged);
    add_all_arguments(&reading->merge, merged);
    merged->evidence.mode = MODE_MERGED;
    merged->evidence.unseen = gaps_of(reading);
    return true;
}

bool merge_files(struct arena *arena, const struct strings *paths, struct merge_options options,
                 struct report *report, struct error *error)
{
    if (paths->count == 1 && !has_type(paths->at[0], S_IFDIR) && !holds_records(paths->at[0]))
        return saved_load(arena, paths->at[0], report, error);
    struct reading reading = {
        .redact = options.redact, .merge.arena = arena, .trees.is_whole_job = options.is_whole_job};
    bool done = merge_all(&reading, paths, report, error);
    merge_free(&reading.merge);
    record_reader_free(&reading.reader);
    old_keys_free(&reading.old_keys);
    return done;
}
