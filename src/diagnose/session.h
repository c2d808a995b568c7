/* The state that the stages of one diagnosis share. */
#pragma once

#include "base/worker.h"
#include "diagnose/inputs.h"
#include "diagnose/options.h"
#include "host/claim.h"
#include "trace/request.h"

struct session {
    struct arena *arena;
    struct session_options options;
    /* How the user's program is run. `path` is NULL if there is none. */
    struct trace_request request;
    struct report report;
    const struct evidence *node; /* the report of --for-node, or NULL */
    bool is_rank;                /* of a parallel job, running its program */
    struct claims searches;      /* what a worker adds to them here ends with that worker */
    struct inputs inputs;        /* if the program may be run again */
};

/* The request for a run of cudiag's own making, with no options applied. */
struct trace_request session_request(struct session *session, const char *path, char *const *argv);
/* Whether the user asked for more than the verdict, which justifies the costlier collectors. */
bool session_wants_details(const struct session *session);
/* On standard error, which the workers then keep. */
bool session_shows_progress(const struct session *session);
/* --report and --compare observe nothing: they work on saved reports. */
bool session_reads_reports(const struct session *session);
/* Whether the operands, if there are any, are a program and its arguments. */
bool session_has_command(const struct session *session);
/* Runs it in the session's arena, with less patience after an interrupt or a timeout. What had to
 * be abandoned is noted as unseen. */
void session_run_worker(struct session *session, struct evidence *evidence, struct worker *worker);
/* Runs a collector in a worker. What it adds to the evidence, in the session's arena, is kept; what
 * had to be abandoned is noted as unseen. Returns why all of it was, or NULL. */
const char *session_collect(struct session *session, struct evidence *evidence,
                            const struct worker_part *whole,
                            void (*collect)(struct session *session, struct evidence *evidence));
