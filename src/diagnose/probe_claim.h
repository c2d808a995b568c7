/* Chooses the one rank of a node that runs the probe. */
#pragma once

#include "diagnose/session.h"

/* True for the first rank of this job to ask on this node. The others wait until that one
 * has exited, because their own exit would make the launcher kill it. */
bool probe_claim(struct session *session);
