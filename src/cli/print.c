/* Text is gathered in memory and written at once, so that reports of parallel runs do not mix. */
#include "cli/print.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "job/collect.h"
#include "report/json/json.h"
#include "report/json/redact.h"
#include "report/json/timeline.h"
#include "report/text/text.h"
#include "rules/judge.h"

struct draft {
    struct page page;
    char *text;
    size_t size;
};

static bool is_same_file(const struct output *output, const char *path)
{
    return output->path && output->fd < 0 && path &&
           (text_equal(output->path, path) || file_same(output->path, path));
}

bool print_prepare(const struct session *session, struct outputs *outputs, struct error *error)
{
    const struct options *options = &session->options;
    bool stdout_is_free = options->action >= ACTION_REPORT &&
                          !text_equal(options->json_path, "-") &&
                          !text_equal(options->timeline_path, "-");
    bool reads_reports = options->action == ACTION_REPORT || options->action == ACTION_COMPARE;
    struct output *all[] = {&outputs->text, &outputs->json, &outputs->timeline};
    const char *paths[] = {options->text_path, options->json_path, options->timeline_path};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        int fallback = i ? -1 : stdout_is_free ? STDOUT_FILENO : STDERR_FILENO;
        if (!output_prepare(session->arena, all[i], paths[i], fallback, error))
            return false;
        bool spoils_input = is_same_file(all[i], session->request.path) ||
                            is_same_file(all[i], options->node_report);
        vec_each (input, &options->operands)
            spoils_input |= reads_reports && is_same_file(all[i], *input);
        if (spoils_input)
            return error_set(error, "will not write a report over %s", paths[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (is_same_file(all[i], paths[earlier]))
                return error_set(error, "two reports would be written to %s", paths[i]);
    }
    return !options->collect_folder || collect_prepare(options->collect_folder, error);
}

/* By the locale's name: a static program cannot safely load the locale itself. */
static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            return strcasestr(value, "UTF-8") || strcasestr(value, "UTF8");
    }
    return false;
}

static bool wants_color(enum when when, const struct output *output)
{
    const char *veto = getenv("NO_COLOR");
    if (when != WHEN_AUTO)
        return when == WHEN_ALWAYS;
    return isatty(output->fd) && !(veto && *veto) && !text_equal(getenv("TERM"), "dumb");
}

static void draft_begin(struct draft *draft, const struct session *session,
                        const struct output *output)
{
    const struct options *options = &session->options;
    draft->page = (struct page){.arena = session->arena,
                                .out = must_have(open_memstream(&draft->text, &draft->size)),
                                .color = wants_color(options->color, output),
                                .unicode = locale_is_utf8(),
                                .verbose = options->verbose,
                                .constructors = options->constructors,
                                .tree = options->tree,
                                .audit = options->audit};
}

static bool draft_send(struct draft *draft, const struct output *output, struct error *error)
{
    fclose(draft->page.out);
    bool done = output_write(output, must_have(draft->text), error);
    free(draft->text);
    return done;
}

static bool stays_silent(const struct session *session, const struct report *report)
{
    const struct options *options = &session->options;
    bool healthy = text_equal(report->verdict.id, "ok") && !report_has_error(report);
    bool shares_screen = session->is_rank && !options->text_path && !options->verbose;
    if (options->constructors || options->tree || report->evidence.mode == MODE_COMPARED)
        return false;
    return (healthy && (options->quiet || shares_screen)) ||
           (shares_screen && report_is_victim(report));
}

static bool print_text(const struct session *session, const struct report *report,
                       const struct output *output, const struct run_record *earlier,
                       struct error *error)
{
    const struct options *options = &session->options;
    struct draft draft;
    draft_begin(&draft, session, output);
    if (earlier && output->fd >= 0)
        text_sequel(&draft.page, report, earlier->id);
    else if (!stays_silent(session, report))
        text_report(&draft.page, report);
    /* With standard error gone there is nobody to tell, and the status stays the program's. */
    return draft_send(&draft, output, error) ||
           (!options->text_path && options->action == ACTION_RUN);
}

static bool print_record(const struct session *session, const struct report *report,
                         struct outputs *outputs, struct error *error)
{
    struct run_record record = {.id = report->verdict.id};
    const char *folder = session->options.collect_folder;
    if (folder)
        record = collect_record(session->arena, report);
    if (outputs->earlier.id) {
        record.kind = RECORD_AMENDMENT;
        record.cause = outputs->earlier.cause;
    }
    outputs->earlier = record;
    return !folder || collect_append(folder, &record, error);
}

/* In a file that the ranks share, one without a failure must not replace another's verdict. */
static bool gives_way(const struct session *session, const struct output *output, const char *path)
{
    const struct report *report = &session->report;
    struct stat status;
    return output->fd < 0 && strings_contain(&session->shared_paths, path) &&
           (!report_has_error(report) || report_is_victim(report)) && stat(path, &status) == 0 &&
           status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec >
               report->evidence.host.time_ns;
}

bool print_report(const struct session *session, struct outputs *outputs, struct error *error)
{
    struct arena *arena = session->arena;
    struct report report =
        session->options.redact ? redact_report(arena, &session->report) : session->report;
    bool again = outputs->earlier.id != NULL;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    bool done =
        gives_way(session, &outputs->text, session->options.text_path) ||
        print_text(session, &report, &outputs->text, again ? &outputs->earlier : NULL, error);
    done &= print_record(session, &report, outputs, error);
    /* A file can be replaced, but a stream must hold one object. */
    if (outputs->json.path && !(again && outputs->json.fd >= 0) &&
        !gives_way(session, &outputs->json, session->options.json_path))
        done &= output_write(&outputs->json, json_report_text(arena, &report), error);
    if (outputs->timeline.path && !again)
        done &= output_write(&outputs->timeline, timeline_text(arena, &report.evidence), error);
    return done;
}

static void help(struct page *page)
{
    page_line(page, "Usage: cudiag [OPTION...] PROGRAM [ARG...]");
    page_paragraph(page, 0,
                   "Runs PROGRAM, watches it start, and says why it failed and what to do.");
    for (const struct option_entry *entry = option_table; entry->name; entry++) {
        if (entry == option_table || (entry[-1].mode && !entry->mode)) {
            page_end_line(page);
            page_line(page, entry->mode ? "Other modes:" : "Options:");
        }
        page_line(page, "  %s", option_synopsis(page->arena, entry));
        page_paragraph(page, 6, entry->help);
    }
    page_end_line(page);
    page_line(page, "Exit status:");
    for (const struct exit_status_entry *entry = exit_status_table; entry->status; entry++) {
        page_line(page, "  %s", entry->status);
        page_paragraph(page, 6, entry->meaning);
    }
}

bool print_manual(const struct session *session, const struct outputs *outputs, const char *version,
                  struct error *error)
{
    const struct options *options = &session->options;
    const struct rule *rule = options->explain_id ? rules_find(options->explain_id) : NULL;
    if (options->explain_id && !rule)
        return error_set(error, "no finding has the id '%s' (cudiag --explain lists them)",
                         options->explain_id);
    struct draft draft;
    draft_begin(&draft, session, &outputs->text);
    if (options->action == ACTION_VERSION)
        page_line(&draft.page, "cudiag %s", version);
    else if (options->action == ACTION_HELP)
        help(&draft.page);
    else if (rule)
        text_explanation(&draft.page, rule);
    else
        text_rule_list(&draft.page);
    return draft_send(&draft, &outputs->text, error);
}
