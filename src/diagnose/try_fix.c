/* The rerun is observed, completed and judged like the first run, into a report of its own. */
#include "diagnose/try_fix.h"

#include <string.h>

#include "base/text.h"
#include "diagnose/complete.h"
#include "diagnose/rerun_notice.h"
#include "diagnose/shown.h"
#include "job/saved.h"
#include "rules/judge.h"
#include "trace/supervise.h"

static bool is_changed_by(const struct remedy *remedy, const char *variable)
{
    size_t length = strcspn(variable, "=");
    vec_each (change, &remedy->variables)
        if (strcspn(*change, "=") == length && strncmp(*change, variable, length) == 0)
            return true;
    return false;
}

static char **environment_with(struct arena *arena, char *const *environment,
                               const struct remedy *remedy)
{
    struct strings variables = {0};
    for (; *environment; environment++)
        if (!is_changed_by(remedy, *environment))
            vec_add(arena, &variables, *environment);
    vec_each (change, &remedy->variables)
        if (strchr(*change, '='))
            vec_add(arena, &variables, *change);
    return strings_array(arena, &variables);
}

static bool rerun(struct session *session, const struct remedy *remedy, struct report *second,
                  struct error *error)
{
    struct arena *arena = session->arena;
    struct trace_request request = session->request;
    if (!remedy->program)
        request.environment = environment_with(arena, request.environment, remedy);
    request.remedy = remedy;
    *second = (struct report){
        .evidence = {.program = session->report.evidence.program, .outcome.exit_code = -1}};
    if (!trace_run(arena, &request, &second->evidence, error))
        return false;
    complete_processes(session, &second->evidence);
    rules_judge(arena, second);
    return true;
}

static void try_remedy(struct session *session, struct finding *verdict)
{
    struct arena *arena = session->arena;
    struct report second;
    struct error error;
    rerun_notice_print(session, &verdict->remedy);
    if (!rerun(session, &verdict->remedy, &second, &error)) {
        rules_amend(arena, verdict,
                    arena_printf(arena, "The fix could not be tried: %s", error.text));
        return;
    }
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
    if (report->evidence.mode == MODE_NO_RUN || !session->request.path ||
        verdict->severity != SEVERITY_ERROR)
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
