/* Checks the CUDA stack from a child process, which the driver may crash or hang. */
#pragma once

#include "model/probe.h"

struct probe_request {
    const char *program;      /* path of cudiag-probe */
    const char *libcuda;      /* NULL: let the loader search */
    char *const *environment; /* NULL: ours */
    const char *directory;    /* NULL: ours */
    bool wants_holders;       /* of every GPU, and not only of one that refuses the probe */
};

/* Always returns, with a status. Each step has CUDIAG_PROBE_DEADLINE seconds. */
void probe_run(struct arena *arena, const struct probe_request *request, struct probe *probe);
