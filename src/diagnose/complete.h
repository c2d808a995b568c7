/* The second stage: add the evidence that what was observed calls for. */
#pragma once

#include "diagnose/session.h"

/* What the files of each process say. For reruns too, which have evidence of their own. */
void complete_processes(struct session *session, struct evidence *evidence);
/* The description of the node. */
void complete_host(struct session *session);
/* What the node says: its description, and the CUDA probe. */
void complete_node(struct session *session);
