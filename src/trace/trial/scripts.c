/* Think of rm -rf "$WORK/tmp" in a trial that has unset WORK. */
#include "trace/trial/scripts.h"

#include "trace/terminate.h"

static bool may_expand_any(const struct script_needs *needs, const struct strings *variables)
{
    vec_each (name, variables)
        if (needs->is_unread || names_have(&needs->variables, *name))
            return true;
    return false;
}

bool trial_admit_script(struct tracer *tracer, const struct script_needs *needs)
{
    struct trial_limits *trial = tracer->request->trial;
    needs_add(tracer->arena, &tracer->request->accesses->scripts, needs);
    if (!trial || !may_expand_any(needs, &trial->changed_variables))
        return true;
    trial->met_script = true;
    terminate_kill(tracer, ENDING_TIMEOUT, NULL);
    return false;
}
