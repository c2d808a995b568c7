/* --no-run --for-node: a prediction for the node that a saved report describes. */
#pragma once

#include "diagnose/session.h"

/* Reads the report into `session->node`, before anything is predicted. */
bool for_node_load(struct session *session, struct error *error);
/* Puts that node's glibc in the place of this machine's, in the prediction just made. */
void for_node_apply(struct session *session);
