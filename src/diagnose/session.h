/* The state that the stages of one diagnosis share. */
#pragma once

#include "diagnose/options.h"
#include "trace/request.h"

struct session {
    struct arena *arena;
    struct session_options options;
    /* How the user's program is run. `path` is NULL if there is none. */
    struct trace_request request;
    struct report report;
    const struct evidence *node; /* the report of --for-node, or NULL */
    bool is_rank;                /* of a parallel job, running its program */
};

/* The request for a run of cudiag's own making, with no options applied. */
struct trace_request session_request(struct session *session, const char *path, char *const *argv);
/* Whether the user asked for more than the verdict, which justifies the costlier collectors. */
bool session_wants_details(const struct session *session);
/* --report and --compare observe nothing: they work on saved reports. */
bool session_reads_reports(const struct session *session);
