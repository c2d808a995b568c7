/* src/linkmodes builds and runs the rows. Completing and judging a run are lent to it from here. */
#include "diagnose/link_table.h"

#include "base/text.h"
#include "diagnose/complete.h"
#include "linkmodes/build.h"
#include "linkmodes/link_modes.h"
#include "rules/ask.h"
#include "rules/judge.h"

static void complete_row(void *session, struct evidence *evidence)
{
    complete_processes(session, evidence);
}

/* The child that ended as its launcher did: the last to use CUDA, or else the last to fail. */
static struct process *deciding_child(struct processes *processes, struct process *launcher)
{
    struct process *best = launcher;
    bool failed = outcome_failed(&launcher->outcome);
    vec_each (process, processes) {
        bool alike =
            process->outcome.ending != ENDING_EXEC && outcome_failed(&process->outcome) == failed;
        if (process > launcher && alike && (process->cuda.used || (failed && !best->cuda.used)))
            best = process;
    }
    return best;
}

/* A draft verdict tells which process the final one will be about. */
static struct process *process_to_compare(struct session *session)
{
    struct report draft = {.evidence = session->report.evidence};
    struct processes *processes = &session->report.evidence.processes;
    rules_judge(session->arena, &draft);
    if (draft.verdict_process < 0)
        return NULL;
    struct process *judged = &processes->at[draft.verdict_process];
    bool unspecific = !rules_name_cause(draft.verdict.id);
    return unspecific && !judged->cuda.used ? deciding_child(processes, judged) : judged;
}

static void mark_matches(struct session *session)
{
    struct process *process = process_to_compare(session);
    if (!process)
        return;
    build_describe(session->arena, process);
    process->build.compared = true;
    vec_each (row, &session->report.evidence.link_modes)
        row->matches = strings_contain(&process->build.modes, row->mode);
}

bool link_table_run(struct session *session, struct error *error)
{
    const struct session_options *options = &session->options;
    struct evidence *evidence = &session->report.evidence;
    struct link_request request = {.list = options->link_modes,
                                   .folder = options->link_folder,
                                   .quiet = options->quiet,
                                   .runner = {.request = session_request(session, NULL, NULL),
                                              .complete = complete_row,
                                              .context = session,
                                              .judge = rules_judge}};
    request.runner.request.timeout_ns = options->timeout_ns;
    if (!link_modes_run(session->arena, &request, evidence, error))
        return false;
    if (!row_run_interruption(evidence))
        mark_matches(session);
    return true;
}
