/* Each rank is judged alone, as under --collect. The verdict on the job comes with the merge. */
#include "diagnose/job_node.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "diagnose/complete.h"
#include "diagnose/job_step.h"
#include "diagnose/observe.h"
#include "diagnose/shown.h"
#include "host/slurm.h"
#include "job/answers.h"
#include "job/collect.h"
#include "model/known_object.h"
#include "report/json/record.h"
#include "rules/job/launches.h"
#include "rules/judge.h"

enum { PROGRAM_LIMIT = 20 };

static bool has_child(const struct evidence *evidence, const struct process *process)
{
    vec_each (child, &evidence->processes)
        if (child->parent_pid == process->pid)
            return true;
    return false;
}

/* Where there is no rank: what the job's scripts are waiting for. */
static struct rank_processes list_programs(struct arena *arena, const struct evidence *evidence)
{
    struct rank_processes programs = launches_list_ranks(arena, evidence);
    if (programs.count)
        return programs;
    vec_each (process, &evidence->processes)
        if (programs.count < PROGRAM_LIMIT &&
            !known_object_is(process->path, KNOWN_LAUNCHER | KNOWN_LAUNCHER_PROXY) &&
            !(known_object_is(process->path, KNOWN_SHELL | KNOWN_WRAPPER) &&
              has_child(evidence, process)))
            vec_add(arena, &programs, process);
    return programs;
}

static const char *record_of(struct arena *arena, const struct evidence *node,
                             const struct process *process)
{
    struct report report = {.evidence = {.mode = MODE_ATTACH,
                                         .program = path_base(process_name(process)),
                                         .pid = process->pid,
                                         .host = node->host,
                                         .rank = process->rank,
                                         .outcome = process->outcome,
                                         .scheduler = node->scheduler}};
    vec_add(arena, &report.evidence.processes, *process);
    rules_judge(arena, &report);
    report = shown_report(arena, &report);
    struct run_record record = collect_record(arena, &report);
    record.pid = process->pid;
    record.time_ns += process->pid; /* equal times would be taken for one run given twice */
    return record_text(arena, &record);
}

static bool look(struct session *session, const char *node, struct strings *records,
                 struct error *error)
{
    struct arena *arena = session->arena;
    struct evidence *evidence = &session->report.evidence;
    struct numbers pids =
        slurm_first_processes(arena, session->options.job, node, JOB_STEP_VARIABLE);
    if (!pids.count)
        return true;
    session->options = (struct session_options){.mode = MODE_ATTACH,
                                                .pid = *pids.at,
                                                .job = session->options.job,
                                                .cuda = WHEN_NEVER,
                                                .json = true};
    session->request.other_pids = (struct numbers){pids.at + 1, pids.count - 1, 0};
    if (!observe(session, error))
        return false;
    complete_processes(session, evidence);
    complete_node(session);
    evidence->host.name = node;
    struct rank_processes programs = list_programs(arena, evidence);
    vec_each (process, &programs)
        vec_add(arena, records, record_of(arena, evidence, *process));
    return true;
}

bool job_node_answer(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    struct strings records = {0};
    const char *node = getenv("SLURMD_NODENAME");
    if (!node)
        return error_set(error, JOB_STEP_VARIABLE " is set, but slurmd did not start this process");
    if (!look(session, node, &records, error))
        return false;
    const char *text = answer_text(arena, &(struct answer){node, strings_join(arena, &records, ""),
                                                           session->report.evidence.unseen});
    return file_write_all(STDOUT_FILENO, text, strlen(text)) ||
           error_set(error, "cannot write to standard output: %m");
}
