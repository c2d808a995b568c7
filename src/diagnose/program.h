/* Finds the program that the user named. */
#pragma once

#include "diagnose/session.h"

/* Fills in `session->request`, if the mode has a program. False if it was not found, and the
 * session's report then has a verdict that says so. */
bool program_find(struct session *session, struct error *error);
/* Like trace_run. Under --bisect the request may have no path, and the evidence then no process. */
bool program_run(struct arena *arena, const struct trace_request *request,
                 struct evidence *evidence, struct error *error);
