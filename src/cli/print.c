/* A form that cannot be written does not keep the others from being tried. */
#include "cli/print.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/draft.h"
#include "job/collect.h"
#include "report/json/json.h"
#include "report/json/redact.h"
#include "report/json/timeline.h"
#include "report/text/text.h"

static bool stays_silent(const struct session *session, const struct report *report,
                         bool has_own_file)
{
    const struct session_options *options = &session->options;
    bool healthy = text_equal(report->verdict.id, "ok") && !report_has_error(report);
    bool shares_screen = session->is_rank && !has_own_file && !options->verbose;
    if (options->constructors || options->tree || report->evidence.mode == MODE_COMPARED)
        return false;
    return (healthy && (options->quiet || shares_screen)) ||
           (shares_screen && report_is_victim(report));
}

static bool print_text(const struct session *session, const struct report *report,
                       struct printer *printer)
{
    const struct options *options = printer->options;
    const struct output *output = &printer->to.text;
    struct draft draft;
    draft_begin(&draft, session->arena, options, output);
    if (printer->earlier.id && output->fd >= 0)
        text_sequel(&draft.page, report, printer->earlier.id);
    else if (!stays_silent(session, report, options->text_path != NULL))
        text_report(&draft.page, report);
    /* With standard error gone there is nobody to tell, and the status stays the program's. */
    return draft_send(&draft, output, &printer->error) ||
           (!options->text_path && options->action == ACTION_RUN);
}

static bool print_record(const struct session *session, const struct report *report,
                         struct printer *printer)
{
    struct run_record record = {.id = report->verdict.id};
    const char *folder = session->options.collect_folder;
    if (folder)
        record = collect_record(session->arena, report);
    if (printer->earlier.id) {
        record.kind = RECORD_AMENDMENT;
        record.cause = printer->earlier.cause;
    }
    printer->earlier = record;
    return !folder || collect_append(folder, &record, &printer->error);
}

/* In a file that the ranks share, one without a failure must not replace another's verdict. */
static bool keeps_other_verdict(const struct session *session, const struct destinations *to,
                                const struct output *output, const char *path)
{
    const struct report *report = &session->report;
    struct stat status;
    return output->fd < 0 && strings_contain(&to->shared_paths, path) &&
           (!report_has_error(report) || report_is_victim(report)) && stat(path, &status) == 0 &&
           status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec >
               report->evidence.host.time_ns;
}

void print_report(const struct session *session, void *context)
{
    struct arena *arena = session->arena;
    struct printer *printer = context;
    const struct options *options = printer->options;
    const struct destinations *to = &printer->to;
    struct report report =
        session->options.redact ? redact_report(arena, &session->report) : session->report;
    bool again = printer->earlier.id != NULL;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    bool done = keeps_other_verdict(session, to, &to->text, options->text_path) ||
                print_text(session, &report, printer);
    done &= print_record(session, &report, printer);
    /* A file can be replaced, but a stream must hold one object. */
    if (to->json.path && !(again && to->json.fd >= 0) &&
        !keeps_other_verdict(session, to, &to->json, options->json_path))
        done &= output_write(&to->json, json_report_text(arena, &report), &printer->error);
    if (to->timeline.path && !again)
        done &=
            output_write(&to->timeline, timeline_text(arena, &report.evidence), &printer->error);
    printer->failed |= !done;
}
