/* --link-modes: the table, and the user's program beside it. */
#pragma once

#include "diagnose/session.h"

/* Called once the program's own processes, if there is a program, have been completed. */
bool link_table_run(struct session *session, struct error *error);
