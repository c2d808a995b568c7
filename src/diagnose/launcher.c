/* A launcher may kill a rank at any moment, and all ranks of a node share one GPU stack. */
#include "diagnose/launcher.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/uninterrupted.h"
#include "diagnose/cuda.h"
#include "diagnose/probe_claim.h"
#include "host/rank.h"
#include "job/collect.h"
#include "model/probe_wire.h"
#include "report/json/mask/redact.h"
#include "rules/judge.h"

enum { OWN_SIGNAL_MS = 200, SIGNALLED = 128 };
/* A search takes 4 s at most, and a little more for each dead mount. */
enum { SEARCH_LASTS_S = 60, SEARCH_PATIENCE_S = 10 };

void launcher_detect(struct session *session)
{
    struct rank rank = rank_of_self(session->arena);
    session->report.evidence.rank = rank;
    session->is_rank =
        rank.launcher && session->options.mode == MODE_RUN && !session->options.bisect;
}

/* Without a name or a socket of the launcher's, a rank's parent tells nothing: it may be a wrapper
 * of its own. Launches are then told apart by the ranks that come again. */
static const char *launch_of_searches(struct session *session)
{
    const struct rank *rank = &session->report.evidence.rank;
    const char *allocation = getenv("SLURM_JOB_ID");
    if (rank->job || getenv("PMI_FD") || getenv("PMI_PORT"))
        return rank_launch(session->arena, rank);
    return arena_printf(session->arena, "%d ranks in job %s", rank->size,
                        allocation ? allocation : "");
}

struct claims launcher_searches(struct session *session)
{
    if (!session->is_rank)
        return (struct claims){.arena = session->arena};
    return (struct claims){.arena = session->arena,
                           .topic = "search",
                           .launch = launch_of_searches(session),
                           .rank = session->report.evidence.rank.number,
                           .pid = getpid(),
                           .lasts_s = SEARCH_LASTS_S,
                           .patience_s = SEARCH_PATIENCE_S};
}

/* Slurm signals each process by itself, and may come to the program before it comes to us. */
void launcher_await_own_signal(struct session *session)
{
    struct evidence *evidence = &session->report.evidence;
    const struct timespec patience = clock_span(OWN_SIGNAL_MS * NS_PER_MS);
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    int status = outcome_status(&evidence->outcome);
    if (session->is_rank && !evidence->interrupted && !evidence->oom_kills &&
        (status == SIGNALLED + SIGTERM || status == SIGNALLED + SIGKILL))
        evidence->interrupted = sigtimedwait(&term, NULL, &patience) > 0;
}

void launcher_report_absence(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    const char *folder = session->options.collect_folder;
    if (!folder && !session->is_rank)
        return;
    const struct report report =
        session->options.redact ? redact_report(arena, &session->report) : session->report;
    struct run_record record = collect_record(arena, &report);
    record.properties = "";
    if (folder && collect_prepare(folder, STALL_AFTER_RUN_S, NULL))
        collect_append(folder, &record, NULL);
    if (session->is_rank)
        error_set(error, "rank %d on %s: %s", record.rank, record.host, report.verdict.summary);
}

bool launcher_probe(struct session *session)
{
    struct evidence *evidence = &session->report.evidence;
    bool wanted = session->options.cuda == WHEN_ALWAYS;
    vec_each (process, &evidence->processes)
        wanted |= process->cuda.used && session->options.cuda == WHEN_AUTO;
    if (!session->is_rank || !wanted || !outcome_failed(&evidence->outcome) ||
        report_is_victim(&session->report) || !probe_claim(session))
        return false;
    putenv(PROBE_SPARE_VARIABLE "=1");
    vec_each (process, &evidence->processes)
        if (process->private_environment.count)
            vec_add(session->arena, &process->private_environment, PROBE_SPARE_VARIABLE "=1");
    cuda_probe(session, evidence);
    return evidence->probe.attempted;
}
