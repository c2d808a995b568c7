/* A shell says only "not found". Here the two common slips get a hint. */
#include "diagnose/program.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "diagnose/launcher.h"
#include "host/locate.h"

bool program_find(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    const struct strings *command = &session->options.operands;
    if (!command->count || session_reads_reports(session))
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
    launcher_report_absence(session, error);
    return false;
}
