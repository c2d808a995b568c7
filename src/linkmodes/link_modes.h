/* --link-modes, and how a program was built. */
#pragma once

#include "diagnose/session.h"

/* Called before anything runs. */
bool link_modes_check_options(struct session *session, struct error *error);
bool link_modes_run(struct session *session, struct error *error);
/* Fills in `process->build`. It is called for every process, so a healthy run must be cheap. */
void link_modes_examine(struct session *session, struct process *process);
