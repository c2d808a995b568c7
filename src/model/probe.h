/* The result of the CUDA probe. */
#pragma once

enum probe_status { PROBE_SKIPPED, PROBE_OK, PROBE_FAILED };

struct probe {
    enum probe_status status;
    const char *reason;
    _Bool attempted; /* false if nobody asked for it */
};
