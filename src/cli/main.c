/* Parses the command line, checks that the reports can be written, diagnoses, prints, and ends as
 * the program did. */
#include <config.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/saved.h"
#include "diagnose/launcher.h"
#include "diagnose/session.h"
#include "host/locate.h"

static int complain(const struct error *error, int status)
{
    SCRATCH_ARENA(scratch);
    fprintf(stderr, "cudiag: %s\n", text_printable(&scratch, error->text));
    return status;
}

/* Our own files must not land on a standard descriptor that is closed. The program still finds it
 * so. */
static void plug_closed_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* A core handler behind a pipe ignores the limit, but not this. */
    prctl(PR_SET_DUMPABLE, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    kill(getpid(), number);
}

static int final_status(const struct session *session)
{
    const struct outcome *outcome = &session->report.evidence.outcome;
    if (session->options.action == ACTION_ATTACH &&
        evidence_top(&session->report.evidence)->stall.obstacle)
        return EXIT_OWN_FAILURE;
    if (session->options.action != ACTION_RUN)
        return session->options.action != ACTION_COMPARE && report_has_error(&session->report);
    if (outcome->ending == ENDING_SIGNAL)
        die_of(outcome->signal);
    return outcome_status(outcome);
}

static bool find_program(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    if (!options->operands.count || options->action >= ACTION_REPORT)
        return true;
    const char *name = options->operands.at[0], *path = locate_program(arena, name);
    const char *target = path ? NULL : file_link_target(arena, name);
    if (path)
        session->request = session_request(session, path, strings_array(arena, &options->operands));
    else if (target)
        error_set(error, "%s: not found: it is a link to %s, which does not exist", name, target);
    else if (access(name, F_OK) == 0)
        error_set(error, "%s: not found on PATH; for the file here, say ./%s", name, name);
    else
        error_set(error, "%s: not found", name);
    return path != NULL;
}

static bool produce_report(struct session *session, struct error *error)
{
    if (session->options.action == ACTION_REPORT)
        return saved_report(session, error);
    return session->options.action == ACTION_COMPARE ? saved_compare(session, error)
                                                     : session_diagnose(session, error);
}

static int act(struct session *session)
{
    const struct options *options = &session->options;
    struct outputs outputs = {0};
    struct error error;
    if (options->action < ACTION_REPORT)
        launcher_prepare(session);
    if (!find_program(session, &error)) {
        launcher_report_absence(session, &error);
        return complain(&error, EXIT_NOT_FOUND);
    }
    if (!print_prepare(session, &outputs, &error))
        return complain(&error, EXIT_OWN_FAILURE);
    if (options->action >= ACTION_EXPLAIN)
        return print_manual(session, &outputs, PACKAGE_VERSION, &error)
                   ? 0
                   : complain(&error, EXIT_OWN_FAILURE);
    if (!produce_report(session, &error))
        return complain(&error, EXIT_OWN_FAILURE);
    bool printed = print_report(session, &outputs, &error);
    if (launcher_probe(session))
        printed &= print_report(session, &outputs, &error);
    /* A lost report is our failure, but it must not hide the program's, nor end a job. */
    if (!printed) {
        complain(&error, 0);
        if (options->action != ACTION_RUN ||
            !(session->is_rank || outcome_failed(&session->report.evidence.outcome)))
            return EXIT_OWN_FAILURE;
    }
    return final_status(session);
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    struct session session = {.arena = &arena};
    struct error error;
    plug_closed_streams();
    if (!options_parse(&arena, argc, argv, &session.options, &error))
        return complain(&error, EXIT_OWN_FAILURE);
    if (session.options.action >= ACTION_HELP)
        session.options = (struct options){.action = session.options.action};
    return act(&session);
}
