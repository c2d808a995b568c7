/* A key is as coarse as its rule, so the place and the status of the end are compared too. */
#include "diagnose/rerun.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "diagnose/complete.h"
#include "diagnose/program.h"
#include "host/locate.h"
#include "model/known_object.h"
#include "rules/judge.h"
#include "rules/last_message.h"

enum { SITE_FRAMES = 3 };

static struct strings environment_with(struct arena *arena, char *const *environment,
                                       const struct remedy *remedy)
{
    SCRATCH_ARENA(scratch);
    struct strings variables = {0};
    struct map changed = {0};
    vec_each (change, &remedy->variables)
        map_mark(&scratch, &changed, text_variable_name(&scratch, *change));
    for (; *environment; environment++)
        if (!map_get(&changed, text_variable_name(&scratch, *environment)))
            vec_add(arena, &variables, *environment);
    vec_each (change, &remedy->variables)
        if (strchr(*change, '='))
            vec_add(arena, &variables, *change);
    return variables;
}

bool rerun(struct session *session, struct trace_request request, struct report *second,
           struct error *error)
{
    struct arena *arena = session->arena;
    *second = (struct report){
        .evidence = {.program = session->report.evidence.program, .outcome.exit_code = -1},
        .verdict_process = -1};
    if (!request.remedy->program) {
        struct strings environment = environment_with(arena, request.environment, request.remedy);
        request.environment = strings_array(arena, &environment);
        request.path = locate_program(arena, *request.argv, strings_value(&environment, "PATH"));
    }
    inputs_rewind(&session->inputs);
    if (!program_run(arena, &request, &second->evidence, error))
        return false;
    complete_processes(session, &second->evidence);
    rules_judge(arena, second);
    return true;
}

/* Where a fault or another's signal strikes is partly chance. */
static const char *site_of(struct arena *arena, const struct process *process)
{
    struct strings frames = {0};
    vec_add(arena, &frames, path_base(process_name(process)));
    bool chose_to_end =
        process->outcome.ending == ENDING_EXIT || process->outcome.signal == SIGABRT;
    vec_each (frame, &process->backtrace)
        if (chose_to_end && frame->object && !frame->in_runtime && frames.count <= SITE_FRAMES)
            vec_add(arena, &frames,
                    arena_printf(arena, "%s+%" PRIx64, path_base(frame->object), frame->offset));
    return strings_join(arena, &frames, " ");
}

/* A launcher's status depends on which rank it hears of first. So does whether a rank exits in
 * MPI_Abort or is killed there. */
static void identify_end(struct arena *arena, const struct report *report, struct failure *failure)
{
    const struct process *process = &report->evidence.processes.at[report->verdict_process];
    bool aborted = process_called_mpi_abort(process);
    failure->site = aborted ? "MPI_Abort" : site_of(arena, process);
    /* A launcher passes on the lines of many ranks, in any order. */
    if (!known_object_is(process->path, KNOWN_LAUNCHER))
        failure->message = last_message_words(arena, last_message(arena, process).lines, SIZE_MAX);
    if (process->outcome.stage == STAGE_MAIN)
        failure->program = arena_strdup(arena, process_name(process));
    failure->key_needs_output = !process->audited && process->last_words.lines.count;
    failure->key_lacks_caller = aborted && !process_is_in_mpi_abort(process);
    if (process->rank.launcher)
        failure->status = aborted ? 0 : outcome_status(&process->outcome);
}

struct failure rerun_failure(struct arena *arena, const struct report *report)
{
    SCRATCH_ARENA(scratch);
    const struct process *top = evidence_top(&report->evidence);
    struct failure failure = {.site = "",
                              .status = outcome_status(&report->evidence.outcome),
                              .duration_ns = top ? top->end_ns : 0};
    struct report bare = {.evidence = report->evidence};
    if (!outcome_failed(&report->evidence.outcome))
        return failure;
    bare.evidence.probe = (struct probe){0};
    bare.evidence.bisection = (struct bisection){0};
    bare.evidence.host = (struct host){0};
    rules_judge(&scratch, &bare);
    failure.id = bare.verdict.id;
    failure.key = arena_strdup(arena, bare.verdict.key);
    if (bare.verdict_process >= 0)
        identify_end(arena, &bare, &failure);
    return failure;
}

/* Many programs give up with a status of 0 when they lack an input. */
static bool shows_usage_unasked(const struct process *process)
{
    static const char *const requests[] = {"--help", "-help", "--usage", NULL};
    vec_each (argument, &process->arguments)
        if (text_equal(*argument, "-h") || text_starts_any(*argument, requests))
            return false;
    vec_each (line, &process->last_words.lines)
        if (strncasecmp(*line, "usage: ", strlen("usage: ")) == 0 &&
            !isdigit((unsigned char)(*line)[strlen("usage: ")]))
            return true;
    return false;
}

/* A script may hide the failure behind a status of 0. */
static enum experiment_result compare_success(const struct failure *first,
                                              const struct report *second)
{
    vec_each (finding, &second->findings)
        if (text_equal(finding->key, first->key))
            return RESULT_OTHER;
    vec_each (process, &second->evidence.processes)
        if (text_equal(process_name(process), first->program) && shows_usage_unasked(process))
            return RESULT_OTHER;
    return RESULT_GOT_PAST;
}

static bool key_extends(const char *longer, const char *shorter)
{
    return text_starts(longer, shorter) && longer[strlen(shorter)] == ' ';
}

/* The key of a plain failure has the caller, and then the words of a complaint if there was one. */
static bool differ_by_chance(const struct failure *first, const struct failure *second)
{
    if (!text_equal(first->id, "program-failed") || !text_equal(second->id, first->id))
        return false;
    return first->key_lacks_caller != second->key_lacks_caller ||
           (first->words_vary &&
            (key_extends(first->key, second->key) || key_extends(second->key, first->key)));
}

static bool has_same_cause(const struct failure *first, const struct failure *second)
{
    if (first->message && !first->words_vary && !text_equal(first->message, second->message))
        return false;
    return first->key_needs_output || text_equal(first->key, second->key) ||
           differ_by_chance(first, second);
}

enum experiment_result rerun_compare(const struct failure *first, const struct report *second,
                                     const struct failure *failure)
{
    if (!failure->id)
        return compare_success(first, second);
    return has_same_cause(first, failure) && text_equal(first->site, failure->site) &&
                   first->status == failure->status
               ? RESULT_SAME
               : RESULT_OTHER;
}

const struct experiment *rerun_record(struct session *session, const char *change,
                                      enum experiment_result result, const struct failure *failure,
                                      const char *ending)
{
    struct arena *arena = session->arena;
    struct experiments *experiments = &session->report.evidence.experiments;
    int64_t ms = failure->duration_ns / NS_PER_MS;
    if (!ending)
        ending = failure->id ? arena_printf(arena, "failed as %s", failure->id) : "succeeded";
    vec_add(arena, experiments, {arena_strdup(arena, change), result, (double)ms / 1000, ending});
    return vec_last(experiments);
}
