/* Joins the tracer's evidence to the loader's. */
#include "cli/loading.h"

#include "cli/locate.h"
#include "model/wire.h"

bool loading_predict(struct session *session, struct error *error)
{
    (void)session;
    return error_set(error, "--no-run is not implemented");
}

void loading_examine(struct session *session, struct evidence *evidence, struct process *process)
{
    (void)evidence;
    if (process->outcome.stage != STAGE_LOAD || !outcome_failed(&process->outcome) ||
        process->audit.count)
        return;
    const char *module = locate_part(session->arena, "preload", AUDIT_MODULE_NAME);
    if (module)
        trace_replay(session->arena, module, process);
}

void loading_try_fix(struct session *session)
{
    (void)session;
}
