/* The user's command once more, with a change: for --try-fix, and for each trial of --bisect. */
#pragma once

#include "diagnose/session.h"

/* Observes, completes and judges it, into a report of its own. `request` is the session's, with a
 * remedy. The report has no process if the changed PATH does not lead to the program. */
bool rerun(struct session *session, struct trace_request request, struct report *second,
           struct error *error);

/* What two runs must share to have failed alike. */
struct failure {
    const char *id, *key; /* NULL if the run succeeded */
    const char *site;     /* where the process chose to end */
    const char *message;  /* the words of its last one; NULL if they do not count */
    const char *program;  /* that failed, if it had reached main */
    int status;
    /* Its last words were read from the file behind its output, which a trial does not have. */
    bool key_needs_output;
    bool key_lacks_caller; /* of MPI_Abort: the launcher's kill came too early or too late */
    bool words_vary;       /* by themselves: the rank that writes them may be killed first */
    int64_t duration_ns;
};

/* Of a judged report. It is judged anew without the node and the probe, as a rerun is. */
struct failure rerun_failure(struct arena *arena, const struct report *report);
/* Of a rerun that has ended by itself, or at the user's timeout. */
enum experiment_result rerun_compare(const struct failure *first, const struct report *second,
                                     const struct failure *failure);
/* Adds a run to the session's report. `ending` may be NULL, for what `failure` tells. */
const struct experiment *rerun_record(struct session *session, const char *change,
                                      enum experiment_result result, const struct failure *failure,
                                      const char *ending);
