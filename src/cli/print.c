/* A form that cannot be written does not keep the others from being tried. */
#include "cli/print.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/uninterrupted.h"
#include "cli/complain.h"
#include "cli/draft.h"
#include "diagnose/shown.h"
#include "diagnose/site/site.h"
#include "job/collect.h"
#include "report/json/json.h"
#include "report/json/mask/redact.h"
#include "report/json/timeline.h"
#include "report/text/site_text.h"
#include "report/text/text.h"

/* Something did fail, though the status hides it: a process, or work on the GPU. Other warnings are
 * of what might fail, and scripts kill their own children as a matter of course. */
static bool tells_of_failure(const struct report *report, const struct finding *finding)
{
    const struct process *process = evidence_process(&report->evidence, finding->pid);
    return finding->severity == SEVERITY_WARNING && !text_equal(finding->id, "killed") &&
           ((process && outcome_failed(&process->outcome)) || finding_fact(finding, "call") ||
            finding_fact(finding, "kernel") || finding_fact(finding, "command"));
}

/* Every rank has this warning, so the first alone prints it. If the size of the job is not known,
 * only a later one can tell. */
static bool speaks_for_job(const struct report *report, const struct finding *finding)
{
    const struct rank *rank = &report->evidence.rank;
    return text_equal(finding->id, "mpi-launcher-mismatch") &&
           (!rank->launcher || rank->number == (rank->size ? 0 : 1));
}

static bool is_healthy(const struct report *report)
{
    vec_each (finding, &report->findings)
        if (tells_of_failure(report, finding) || speaks_for_job(report, finding))
            return false;
    return text_equal(report->verdict.id, "ok") && !report_has_error(report) &&
           !report->evidence.scan.unchecked;
}

static bool stays_silent(const struct session *session, const struct report *report,
                         bool has_own_file)
{
    const struct session_options *options = &session->options;
    bool shares_screen = session->is_rank && !has_own_file && !options->verbose;
    bool leaves_operands = options->mode == MODE_NO_RUN && options->operands.count > 1;
    if (options->constructors || options->tree || report->evidence.mode == MODE_COMPARED ||
        leaves_operands)
        return false;
    return (is_healthy(report) && (options->quiet || shares_screen)) ||
           (shares_screen && report_is_victim(report));
}

static void note_loss(const struct session *session, struct printer *printer,
                      const struct error *error)
{
    printer->failed = true;
    complain_and_go_on(session, error, NULL);
}

static bool send_text(const struct session *session, const struct report *report,
                      const struct printer *printer, struct error *error)
{
    const struct options *options = printer->options;
    const struct output *output = &printer->to.text;
    struct draft draft;
    draft_begin(&draft, session->arena, options, output);
    if (printer->earlier.id && output->fd >= 0)
        text_sequel(&draft.page, report, printer->earlier.id);
    else if (!stays_silent(session, report, options->text_path != NULL))
        text_report(&draft.page, report);
    return draft_send(&draft, output, error);
}

static void print_text(const struct session *session, const struct report *report,
                       struct printer *printer)
{
    bool runs = printer->options->action == ACTION_RUN;
    struct error error;
    if (!printer->to.text.refused) {
        /* With standard error gone there is nobody to tell, and the status stays the program's. */
        if (send_text(session, report, printer, &error) || (runs && !printer->options->text_path))
            return;
        note_loss(session, printer, &error);
    }
    /* A run cannot be had again, so the reason for its failure must appear somewhere. */
    if (runs && !is_healthy(report) && !report_is_victim(report)) {
        printer->to.text = (struct output){"standard error", .fd = STDERR_FILENO};
        send_text(session, report, printer, NULL);
    }
}

static void print_record(const struct session *session, const struct report *report,
                         struct printer *printer)
{
    struct run_record record = {.id = report->verdict.id};
    const char *folder = printer->to.collect_refused ? NULL : session->options.collect_folder;
    struct error error;
    if (folder)
        record = collect_record(session->arena, report);
    if (printer->earlier.id) {
        record.kind = RECORD_AMENDMENT;
        record.cause = printer->earlier.cause;
    }
    printer->earlier = record;
    if (folder && !collect_append(folder, &record, &error))
        note_loss(session, printer, &error);
}

static void print_json(const struct session *session, struct printer *printer,
                       const struct output *output, const char *text)
{
    struct error error;
    if (!output->refused && !output_write(output, text, &error))
        note_loss(session, printer, &error);
}

struct file_age {
    const char *path;
    int64_t since_ns;
};

static bool is_newer(const void *context)
{
    const struct file_age *age = context;
    struct stat status;
    return stat(age->path, &status) == 0 &&
           status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec > age->since_ns;
}

/* In a file that the ranks share, one without a failure must not replace another's verdict. */
static bool keeps_other_verdict(const struct session *session, const struct destinations *to,
                                const struct output *output, const char *path)
{
    const struct report *report = &session->report;
    return output->fd < 0 && !output->refused && strings_contain(&to->shared_paths, path) &&
           (!report_has_error(report) || report_is_victim(report)) &&
           uninterrupted_run(is_newer, &(struct file_age){path, report->evidence.host.time_ns},
                             STALL_BEFORE_RUN_S);
}

/* A long script's first process can fall to the limit on processes, and its arguments with it. */
static struct report with_command(const struct session *session)
{
    struct report report = session->report;
    const struct strings *command = &session->options.operands;
    if (command->count < 2 || !session_has_command(session))
        return report;
    const struct process *first = report.evidence.processes.at;
    if (!report.evidence.processes.count || first->pid != report.evidence.pid)
        report.evidence.other_arguments = (struct strings){command->at + 1, command->count - 1, 0};
    return report;
}

static bool shows_finding(const struct report *report, bool verbose)
{
    vec_each (finding, &report->findings)
        if (finding->severity == SEVERITY_WARNING || (verbose && !text_equal(finding->id, "ok")))
            return true;
    return false;
}

/* The site's file is not touched unless somebody will see a finding. Thousands of ranks would. */
static void add_site_advice(const struct session *session, struct printer *printer,
                            struct report *report)
{
    const struct options *options = printer->options;
    bool failed = !is_healthy(report);
    if ((!failed && !shows_finding(report, session->options.verbose)) ||
        (stays_silent(session, report, options->text_path != NULL) && !options->json_path))
        return;
    if (!printer->has_read_site)
        printer->site = site_load(session->arena);
    printer->has_read_site = true;
    advice_add(session->arena, &printer->site, report);
    if (failed)
        advice_add_contact(session->arena, &printer->site, report);
}

void print_advice_on_absence(const struct session *session, struct printer *printer)
{
    const struct output output = {"standard error", .fd = STDERR_FILENO};
    struct report report = session->report;
    struct draft draft;
    add_site_advice(session, printer, &report);
    report = session->options.redact ? redact_report(session->arena, &report) : report;
    draft_begin(&draft, session->arena, printer->options, &output);
    text_site_advice(&draft.page, &report.verdict.site_advice);
    text_site(&draft.page, &report.site);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    draft_send(&draft, &output, NULL);
}

void print_report(const struct session *session, void *context)
{
    struct arena *arena = session->arena;
    struct printer *printer = context;
    const struct options *options = printer->options;
    const struct destinations *to = &printer->to;
    struct report report = with_command(session);
    add_site_advice(session, printer, &report);
    report = session_reads_reports(session) ? report : shown_report(arena, &report);
    report = session->options.redact ? redact_report(arena, &report) : report;
    bool again = printer->earlier.id != NULL;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!again)
        destinations_retry(&printer->to, options, session);
    if (!keeps_other_verdict(session, to, &to->text, options->text_path))
        print_text(session, &report, printer);
    print_record(session, &report, printer);
    /* A file can be replaced, but a stream must hold one object. */
    if (to->json.path && !(again && to->json.fd >= 0) &&
        !keeps_other_verdict(session, to, &to->json, options->json_path))
        print_json(session, printer, &to->json, json_report_text(arena, &report));
    if (to->timeline.path && !again)
        print_json(session, printer, &to->timeline, timeline_text(arena, &report.evidence));
}
