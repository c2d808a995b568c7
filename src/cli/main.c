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

#include "base/text.h"
#include "cli/help.h"
#include "cli/print.h"
#include "diagnose/diagnose.h"
#include "diagnose/launcher.h"
#include "diagnose/program.h"

static int print_error(const struct error *error, int status)
{
    SCRATCH_ARENA(scratch);
    fprintf(stderr, "cudiag: %s\n", text_printable(&scratch, error->text));
    return status;
}

/* Our own files must not land on a standard descriptor that is closed. The program still finds it
 * so. */
static void open_closed_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void die_of_signal(int number)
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

static int final_status(const struct session *session, const struct printer *printer)
{
    enum mode mode = session->options.mode;
    const struct evidence *evidence = &session->report.evidence;
    const struct outcome *outcome = &evidence->outcome;
    /* A lost report is our failure, but it must not hide the program's, nor end a job. */
    if (printer->failed) {
        print_error(&printer->error, 0);
        if (mode != MODE_RUN || !(session->is_rank || outcome_failed(outcome)))
            return EXIT_OWN_FAILURE;
    }
    if (mode == MODE_ATTACH && evidence_top(evidence)->snapshot.obstacle)
        return EXIT_OWN_FAILURE;
    if (mode != MODE_RUN)
        return mode != MODE_COMPARED && report_has_error(&session->report);
    if (outcome->ending == ENDING_SIGNAL)
        die_of_signal(outcome->signal);
    return outcome_status(outcome);
}

static int run_diagnosis(struct arena *arena, struct options *options)
{
    struct session session = {.arena = arena, .options = options->session};
    struct printer printer = {.options = options};
    struct error error;
    if (!session_reads_reports(&session)) {
        launcher_detect(&session);
        destinations_expand(&printer.to, options, &session);
    }
    if (!program_find(&session, &error))
        return print_error(&error, EXIT_NOT_FOUND);
    if (!destinations_prepare(&printer.to, options, &session, &error) ||
        !diagnose(&session, print_report, &printer, &error))
        return print_error(&error, EXIT_OWN_FAILURE);
    return final_status(&session, &printer);
}

static int run_help(struct arena *arena, const struct options *options)
{
    struct output output;
    struct error error;
    if (!output_prepare(arena, &output, options->text_path, STDOUT_FILENO, &error) ||
        !help_print(arena, options, &output, PACKAGE_VERSION, &error))
        return print_error(&error, EXIT_OWN_FAILURE);
    return 0;
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    struct options options = {0};
    struct error error;
    open_closed_streams();
    if (!options_parse(&arena, argc, argv, &options, &error))
        return print_error(&error, EXIT_OWN_FAILURE);
    if (options.action >= ACTION_HELP)
        options = (struct options){.action = options.action};
    return options.action >= ACTION_EXPLAIN ? run_help(&arena, &options)
                                            : run_diagnosis(&arena, &options);
}
