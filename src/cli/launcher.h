/* What cudiag does differently as one rank of a parallel job. */
#pragma once

#include "cli/session.h"

/* Learns the rank, and expands %r, %h and %p in the paths of the reports. */
void launcher_prepare(struct session *session);
/* After a rank's verdict has been printed: runs the probe if this rank failed and is the first on
 * its node to do so, and judges again. Returns whether the probe ran. */
bool launcher_probe(struct session *session);
