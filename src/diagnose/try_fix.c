/* Unlike a trial of --bisect, this run is the user's: it has their output, and goes to its end. */
#include "diagnose/try_fix.h"

#include <string.h>

#include "base/text.h"
#include "diagnose/rerun.h"
#include "diagnose/rerun_notice.h"
#include "diagnose/shown.h"
#include "job/saved.h"
#include "rules/judge.h"

/* By name: a value may be private. */
static const char *change_words(struct arena *arena, const struct remedy *remedy)
{
    struct strings words = {0};
    vec_each (variable, &remedy->variables)
        vec_add(arena, &words,
                arena_printf(arena, "%s %.*s", strchr(*variable, '=') ? "set" : "unset",
                             (int)strcspn(*variable, "="), *variable));
    vec_each (limit, &remedy->limits)
        vec_add(arena, &words, soft_limit_command(arena, limit));
    return strings_join(arena, &words, ", ");
}

static void record_runs(struct session *session, const struct remedy *remedy,
                        const struct report *second)
{
    struct failure first = rerun_failure(session->arena, &session->report),
                   failure = rerun_failure(session->arena, second);
    if (!session->report.evidence.experiments.count)
        rerun_record(session, NO_CHANGE, RESULT_SAME, &first, NULL);
    rerun_record(session, change_words(session->arena, remedy),
                 rerun_compare(&first, second, &failure), &failure, NULL);
}

static void try_remedy(struct session *session, struct finding *verdict)
{
    struct arena *arena = session->arena;
    struct report second;
    struct error error;
    struct trace_request request = session->request;
    request.remedy = &verdict->remedy;
    rerun_notice_print(session, &verdict->remedy);
    if (!rerun(session, request, &second, &error)) {
        rules_amend(arena, verdict,
                    arena_printf(arena, "The fix could not be tried: %s", error.text));
        return;
    }
    record_runs(session, &verdict->remedy, &second);
    session->report.evidence.bisection.was_ended = false;
    verdict->fix_verified = outcome_failed(&second.evidence.outcome) ? TRIAL_FAILED : TRIAL_WORKED;
    if (verdict->fix_verified == TRIAL_WORKED)
        return;
    second = shown_report(arena, &second);
    saved_keep_arguments(arena, &second, &session->report);
    rules_amend(arena, verdict,
                arena_printf(arena, "With the fix, the verdict is %s: %s", second.verdict.id,
                             second.verdict.summary));
}

void try_fix(struct session *session)
{
    struct report *report = &session->report;
    struct finding *verdict = &report->verdict;
    if (report->evidence.mode == MODE_NO_RUN || !session->request.argv ||
        verdict->severity != SEVERITY_ERROR ||
        report->evidence.bisection.state > BISECTION_NOTHING_HELPS)
        return;
    if (verdict->remedy.unsafe)
        rules_amend(session->arena, verdict,
                    arena_printf(session->arena, "The fix was not tried, since %s.",
                                 verdict->remedy.unsafe));
    else if (!remedy_is_empty(&verdict->remedy))
        try_remedy(session, verdict);
    else
        vec_add(session->arena, &report->evidence.unseen,
                "whether the fix works: it is not a change of environment or limit, so it was not "
                "tried");
    report->findings.at[0] = *verdict;
}
