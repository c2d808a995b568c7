/* Checks the CUDA stack from a child process, which the driver may crash or hang. */
#pragma once

#include "gpu/probe_request.h"
#include "model/probe.h"

/* Always returns, with a status. Each step has CUDIAG_PROBE_DEADLINE seconds. */
void probe_run(struct arena *arena, const struct probe_request *request, struct probe *probe);
