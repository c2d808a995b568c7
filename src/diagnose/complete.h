/* The second stage: add the evidence that what was observed calls for. */
#pragma once

#include "diagnose/session.h"

/* What the files of each process say. For reruns too, which have evidence of their own. */
void complete_processes(struct session *session, struct evidence *evidence);
/* The description of the node. */
void complete_host(struct session *session);
/* What the node says: its description, and the CUDA probe. */
void complete_node(struct session *session);
/* For a request whose processes will be completed: those of a container cannot wait for that. */
struct container_callback complete_at_container_end(struct session *session);
