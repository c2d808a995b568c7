/* The order of one run: observe, complete, judge, print. Evidence flows down it once. */
#include "diagnose/diagnose.h"

#include <stdlib.h>

#include "diagnose/bisect/bisect.h"
#include "diagnose/complete.h"
#include "diagnose/job_node.h"
#include "diagnose/job_step.h"
#include "diagnose/launcher.h"
#include "diagnose/linger.h"
#include "diagnose/link_table.h"
#include "diagnose/mpi.h"
#include "diagnose/observe.h"
#include "diagnose/scan/scan.h"
#include "diagnose/try_fix.h"
#include "job/compare.h"
#include "job/merge_files.h"
#include "rules/judge.h"

static bool complete(struct session *session, struct error *error)
{
    complete_processes(session, &session->report.evidence);
    if (session->options.mode == MODE_LINK_MODES && !link_table_run(session, error))
        return false;
    complete_node(session);
    return true;
}

static bool make_report(struct session *session, struct error *error)
{
    struct good_settings *good = NULL;
    if (session->options.mode == MODE_SCAN)
        return scan_run(session, error);
    if ((session->options.bisect && !bisect_prepare(session, &good, error)) ||
        !observe(session, error))
        return false;

    /* This node and its files tell nothing more of a core's process. */
    if (session->options.mode != MODE_CORE && !complete(session, error))
        return false;
    rules_judge(session->arena, &session->report);
    if (session->options.bisect)
        bisect(session, good);
    if (session->options.try_fix)
        try_fix(session);
    return true;
}

/* Saved reports went through those stages when they were made. */
static bool read_reports(struct session *session, struct error *error)
{
    const struct strings *paths = &session->options.operands;
    bool redact = session->options.redact;
    if (session->options.job)
        return job_step_run(session, error);
    if (session->options.mode == MODE_MERGED)
        return merge_files(session->arena, paths, (struct merge_options){.redact = redact},
                           &session->report, error);
    return compare_files(session->arena, paths->at[0], paths->at[1], redact, &session->report,
                         error);
}

bool diagnose(struct session *session, void (*print)(const struct session *session, void *context),
              void *context, struct error *error)
{
    if (session->options.job && getenv(JOB_STEP_VARIABLE))
        return job_node_answer(session, error);
    if (!(session_reads_reports(session) ? read_reports(session, error)
                                         : make_report(session, error)))
        return false;
    print(session, context);

    /* A launcher ends the job soon after a rank fails, so a rank prints first and probes after. */
    if (launcher_probe(session)) {
        rules_judge(session->arena, &session->report);
        print(session, context);
    }
    mpi_pass_abort_on(session);
    linger_for_other_ranks(session);
    return true;
}
