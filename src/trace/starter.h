/* Makes the top process so that compute-sanitizer and ncu know of it. */
#pragma once

#include <sys/types.h>

#include "trace/request.h"

struct starter_call {
    const struct trace_request *request;
    char *const *environment;
    int *gate; /* both ends; replaced after a failure */
    int exec_errors;
    bool is_text;
    /* Gives a new process what the program must inherit. False if it cannot. */
    bool (*prepare)(const void *context);
    const void *context;
};

/* Returns the pid of a new child that waits at the gate and then runs the program; 0 if none
 * could be made this way; or -1 and errno. */
pid_t starter_fork(const struct starter_call *call);
/* What the report must say of a run under such a tool, or NULL. */
const char *starter_unseen(const struct trace_request *request, bool forked);
