/* --link-modes. */
#include "cli/link_modes.h"

bool link_modes_check_options(struct session *session, struct error *error)
{
    (void)session;
    return error_set(error, "--link-modes is not implemented");
}

bool link_modes_run(struct session *session, struct error *error)
{
    return link_modes_check_options(session, error);
}

void link_modes_examine(struct session *session, struct process *process)
{
    (void)session, (void)process;
}
