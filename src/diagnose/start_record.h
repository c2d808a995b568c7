/* Under --collect, the record of a rank's start, which outlasts a SIGKILL. */
#pragma once

#include "diagnose/session.h"

struct start_record {
    struct session *session;
    pid_t pid; /* cudiag's */
    int ends[2];
    struct arena arena;
    struct worker worker;
};

/* Before the run: has `request` tell of the program's libraries. `start` must not be moved. */
void start_record_begin(struct start_record *start, struct session *session,
                        struct trace_request *request);
/* After the run: waits for the record, which must come before that of the end. */
void start_record_finish(struct start_record *start);
