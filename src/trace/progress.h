/* Tells the user of a constructor that takes long. */
#pragma once

#include "trace/tracer.h"

struct progress {
    int64_t due_ns; /* 0: never */
    int64_t shown_start_ns;
    struct arena arena;
    struct worker worker;
};

/* To be called by `due_ns`. */
void progress_show(struct tracer *tracer, struct progress *progress);
void progress_close(struct progress *progress);
