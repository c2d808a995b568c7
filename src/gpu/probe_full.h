/* --probe=full: the acceptance test of a node's GPUs. */
#pragma once

#include "gpu/probe_task.h"

/* Gives each GPU its checks, and its fault if it has one. */
void probe_full_run(const struct probe_reader *reader, const struct probe_request *request);
