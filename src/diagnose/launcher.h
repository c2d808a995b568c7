/* What cudiag does differently as one rank of a parallel job. */
#pragma once

#include "diagnose/session.h"

/* Learns the rank from our environment. */
void launcher_detect(struct session *session);
/* With whom the searches for a fix are shared: among the run's processes, and a node's ranks. */
struct claims launcher_searches(struct session *session);
/* For a program that was not found: leaves a record, and adds the rank and host to `error`. */
void launcher_report_absence(struct session *session, struct error *error);
/* If a signal ended the program, waits a moment to learn whether the whole job is being ended. */
void launcher_await_own_signal(struct session *session);
/* After a rank's verdict has been printed: runs the probe if this rank failed and is the first on
 * its node to do so. Returns whether the probe ran. */
bool launcher_probe(struct session *session);
