/* One call of cudiag, and the order of its stages: run, collect, judge. */
#pragma once

#include "cli/options.h"
#include "trace/trace.h"

struct session {
    struct arena *arena;
    struct options options;
    /* How the user's program is run. `path` is NULL if there is none. */
    struct trace_request request;
    struct report report;
    const struct evidence *node; /* the report of --for-node, or NULL */
    struct strings shared_paths; /* of reports, where other ranks write too */
    bool is_rank;                /* of a parallel job, running its program */
};

/* The request for a run of cudiag's own making, with no options applied. */
struct trace_request session_request(struct session *session, const char *path, char *const *argv);
/* Runs a program, and collects the evidence that its outcome calls for. */
bool session_observe(struct session *session, const struct trace_request *request,
                     struct evidence *evidence, struct error *error);
/* The collecting alone, for processes that came from elsewhere. */
void session_collect(struct session *session, struct evidence *evidence);
/* Whether the user asked for more than the verdict, which justifies the costlier collectors. */
bool session_wants_details(const struct session *session);
/* Does what the mode asks, and leaves a judged report. */
bool session_diagnose(struct session *session, struct error *error);
