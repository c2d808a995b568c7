/* A shell says only "not found". Here the two common slips get a hint. */
#include "diagnose/program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "diagnose/launcher.h"
#include "host/locate.h"
#include "host/node.h"
#include "rules/judge.h"
#include "trace/supervise.h"

static void judge_absence(struct session *session, const struct error *error)
{
    struct evidence *evidence = &session->report.evidence;
    evidence->start_error = arena_strdup(session->arena, error->text);
    evidence->program = session->options.operands.at[0];
    evidence->outcome = (struct outcome){.ending = ENDING_EXIT, .exit_code = EXIT_NOT_FOUND};
    evidence->host.time_ns = clock_wall_ns();
    node_describe(session->arena, &evidence->host);
    rules_judge(session->arena, &session->report);
}

bool program_find(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    const struct strings *command = &session->options.operands;
    if (!command->count || !session_has_command(session))
        return true;
    const char *name = command->at[0], *path = locate_program(arena, name, getenv("PATH"));
    if (path) {
        session->request = session_request(session, path, strings_array(arena, command));
        return true;
    }
    const char *target = file_link_target(arena, name);
    if (target)
        error_set(error, "%s: not found: it is a link to %s, which does not exist", name, target);
    else if (access(name, F_OK) == 0)
        error_set(error, "%s: not found on PATH; for the file here, say ./%s", name, name);
    else
        error_set(error, "%s: not found", name);
    /* GOOD may have the PATH that leads to it. */
    if (session->options.good_path && !strchr(name, '/')) {
        session->request = session_request(session, NULL, strings_array(arena, command));
        session->report.evidence.start_error = arena_strdup(arena, error->text);
        return true;
    }
    judge_absence(session, error);
    launcher_report_absence(session, error);
    return false;
}

bool program_run(struct arena *arena, const struct trace_request *request,
                 struct evidence *evidence, struct error *error)
{
    if (request->path)
        return trace_run(arena, request, evidence, error);
    if (!evidence->start_error)
        evidence->start_error = arena_printf(arena, "%s: not found", *request->argv);
    evidence->outcome = (struct outcome){.ending = ENDING_EXIT, .exit_code = EXIT_NOT_FOUND};
    return true;
}
