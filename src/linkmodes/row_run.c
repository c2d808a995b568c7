/* The tracer shows how far start-up got, the program says the rest, and the rules say why. */
#include "linkmodes/row_run.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "gpu/probe.h"
#include "host/locate.h"
#include "linkmodes/command.h"
#include "linkmodes/transcript.h"
#include "model/cuda_error.h"
#include "model/wire.h"
#include "trace/supervise.h"

/* cuInit alone can take many seconds on a node whose GPUs are idle. */
enum { DEADLINE_S = 30 };

struct run_result {
    struct report report;
    struct transcript transcript;
};

int row_run_interruption(const struct evidence *evidence)
{
    const struct process *top = evidence_top(evidence);
    int signal = evidence->outcome.ending == ENDING_SIGNAL ? evidence->outcome.signal : 0;
    return top && top->fault.sender != SENDER_SELF && build_dir_is_interruption(signal) ? signal
                                                                                        : 0;
}

/* It runs in our folder, where relative entries of LD_LIBRARY_PATH mean what they do for the user's
 * program; so it must leave no core file. */
static bool observe(const struct row_runs *runs, const struct recipe_run *run,
                    struct run_result *result, struct error *error)
{
    const struct remedy no_core = {.limits = {&(struct soft_limit){RLIMIT_CORE, 0}, 1, 0}};
    const struct row_runner *runner = runs->runner;
    struct arena *arena = runs->arena;
    char *argv[] = {
        arena_printf(arena, "./%s", run->program),
        run->argument ? arena_printf(arena, "%s/%s", runs->folder, run->argument) : NULL, NULL};
    struct trace_request request = runner->request;
    int log = command_open_log(runs->build_dir);
    if (!log)
        return error_set(error, "cannot create a file in %s", runs->build_dir->path);
    request.path = path_from(arena, runs->folder, run->program);
    request.argv = argv;
    request.timeout_ns = request.timeout_ns ? request.timeout_ns : DEADLINE_S * NS_PER_S;
    request.streams[STDOUT_FILENO] = request.streams[STDERR_FILENO] = log;
    request.remedy = &no_core;
    *result = (struct run_result){.report.evidence = {.program = argv[0], .outcome.exit_code = -1}};
    bool done = trace_run(arena, &request, &result->report.evidence, error);
    if (done)
        runner->complete(runner->context, &result->report.evidence);
    result->transcript = transcript_read(arena, command_read_log(arena, log));
    return done;
}

static bool succeeded(const struct run_result *result)
{
    return result->transcript.correct && !outcome_failed(&result->report.evidence.outcome);
}

/* The first column that the run did not pass. */
static enum link_column column_reached(const struct run_result *result)
{
    const struct outcome *outcome = &result->report.evidence.outcome;
    const char *step = result->transcript.step;
    if (result->transcript.correct)
        return LINK_COLUMNS;
    if (text_equal(step, "kernel"))
        return LINK_COLUMN_KERNEL;
    if (step)
        return LINK_COLUMN_CUINIT;
    if (outcome->stage_assumed || outcome->stage < STAGE_INIT)
        return LINK_COLUMN_LOADED;
    return outcome->stage == STAGE_INIT ? LINK_COLUMN_CONSTRUCTORS : LINK_COLUMN_MAIN;
}

static void set_marks(const struct recipe *recipe, const struct run_result *result,
                      struct link_mode *row)
{
    enum link_column reached = column_reached(result);
    bool before_driver =
        recipe->expectation == EXPECT_NO_GPU_WORK || text_equal(result->transcript.step, "main");
    for (enum link_column column = LINK_COLUMN_LOADED; column < LINK_COLUMNS; column++)
        if (column > reached || (before_driver && column >= LINK_COLUMN_CUINIT))
            row->marks[column] = LINK_NOT_REACHED;
        else
            row->marks[column] = column < reached ? LINK_PASSED : LINK_STOPPED;
}

static const struct probe *probe_of(struct row_runs *runs)
{
    struct arena *arena = runs->arena;
    struct probe_request request = {.program = locate_part(arena, "cuda", "cudiag-probe")};
    if (!runs->probed && request.program)
        probe_run(arena, &request, &runs->probe);
    runs->probed = true;
    return &runs->probe;
}

/* For when the probe could not be started. */
static const char *missing_gpu_by_transcript(const struct run_result *result)
{
    const struct process *top = evidence_top(&result->report.evidence);
    if (result->transcript.code == CUDA_STUB_LIBRARY)
        return "libcuda is the toolkit's stub, not a driver";
    if (result->transcript.code == CUDA_NO_DEVICE)
        return "the driver sees no GPU";
    return top && !top->cuda.libcuda ? "no CUDA driver was loaded" : NULL;
}

/* The runtime has one error for a driver that is absent, broken or too old. The probe tells them
 * apart. Returns what the node lacks, or NULL. */
static const char *missing_gpu_reason(struct row_runs *runs, const struct run_result *result)
{
    const struct process *top = evidence_top(&result->report.evidence);
    const char *message = top ? top->loading.loader_message : NULL;
    bool refused =
        text_equal(result->transcript.step, "cuInit") && result->transcript.problems.count;
    if (!refused && !(message && strstr(message, CUDA_DRIVER_STEM)))
        return NULL;
    const struct probe *probe = probe_of(runs);
    enum probe_cause cause = probe->fault.cause;
    if (cause == PROBE_NOT_STARTED || (probe->status == PROBE_SKIPPED && cause == PROBE_NO_FAULT))
        return missing_gpu_by_transcript(result);
    return cause == PROBE_NO_DRIVER || cause == PROBE_STUB_DRIVER || cause == PROBE_NO_DEVICE
               ? probe->reason
               : NULL;
}

static const char *what_happened(struct arena *arena, const struct run_result *result)
{
    const struct outcome *outcome = &result->report.evidence.outcome;
    const char *step = result->transcript.step, *ending = outcome_words(arena, outcome);
    if (result->transcript.problems.count)
        return strings_join(arena, &result->transcript.problems, "; ");
    if (result->transcript.correct)
        return arena_printf(arena, "its result was right, but it then %s", ending);
    if (!outcome_failed(outcome))
        return "it ended without giving a result";
    if (text_starts(step, "passing"))
        return arena_printf(arena, "it %s while %s by value; pass it by reference", ending, step);
    if (step)
        return arena_printf(arena, "it %s in %s", ending,
                            text_equal(step, "kernel") ? "the kernel's run" : step);
    return arena_printf(arena, "it %s %s", ending, outcome_when_words(outcome));
}

static bool is_expected(const struct recipe *recipe, const struct run_result *result)
{
    if (recipe->expectation == EXPECT_NOT_A_PROGRAM)
        return text_equal(result->report.verdict.id, "not-a-program");
    return recipe->expectation == EXPECT_DRIVER_FAILURE &&
           column_reached(result) >= LINK_COLUMN_CUINIT;
}

static void record_failure(struct row_runs *runs, const struct recipe *recipe,
                           const struct recipe_run *run, struct run_result *result,
                           struct link_mode *row)
{
    struct arena *arena = runs->arena;
    const struct finding *verdict = &result->report.verdict;
    runs->runner->judge(arena, &result->report);
    const char *missing = missing_gpu_reason(runs, result);
    row->status = missing                       ? LINK_BUILT
                  : is_expected(recipe, result) ? LINK_EXPECTED_FAILURE
                                                : LINK_FAILED;
    row->reason = missing ? missing : what_happened(arena, result);
    if (run->label && !missing)
        row->reason = arena_printf(arena, "%s: %s", run->label, row->reason);
    /* The program's own words say more than that it chose its status. */
    bool adds_nothing =
        result->transcript.problems.count && text_equal(verdict->id, "program-failed");
    if (verdict->severity == SEVERITY_ERROR && !adds_nothing)
        row->diagnosis =
            (struct link_diagnosis){verdict->id, verdict->summary, verdict->evidence, verdict->fix};
}

/* Each row would wait out its deadline in turn. */
static bool driver_hangs(const struct row_runs *runs, const struct recipe *recipe)
{
    return runs->probe.fault.cause == PROBE_HANG && recipe->expectation != EXPECT_NO_GPU_WORK &&
           recipe->expectation != EXPECT_NOT_A_PROGRAM;
}

static void record_result(const struct recipe *recipe, const struct run_result *result,
                          struct link_mode *row)
{
    set_marks(recipe, result, row);
    row->status = LINK_OK;
    row->reason = result->transcript.remark;
    row->device = result->transcript.device ? result->transcript.device : row->device;
    row->relative_error = MAX(row->relative_error, result->transcript.relative_error);
}

static void add_explanation(struct arena *arena, const struct recipe *recipe, struct link_mode *row)
{
    if (recipe->fix && row->status == LINK_EXPECTED_FAILURE && row->diagnosis.id) {
        row->diagnosis.fix = (struct strings){0};
        vec_add(arena, &row->diagnosis.fix, recipe->fix);
    }
    if (recipe->why && row->status != LINK_FAILED)
        row->reason = arena_printf(arena, "%s; %s%s", row->reason ? row->reason : "it worked here",
                                   row->status == LINK_OK ? "even so, " : "", recipe->why);
}

bool row_run(struct row_runs *runs, const struct recipe *recipe, struct link_mode *row,
             struct error *error)
{
    if (driver_hangs(runs, recipe)) {
        row->reason = "not run, since the driver hung in an earlier row and in the probe";
        return true;
    }
    for (const struct recipe_run *run = recipe->runs; run->program; run++) {
        struct run_result result = {0};
        if (!observe(runs, run, &result, error))
            return false;
        int interruption = row_run_interruption(&result.report.evidence);
        if (interruption)
            build_dir_interrupt(interruption);
        if (build_dir_interrupted())
            return true;
        record_result(recipe, &result, row);
        if (succeeded(&result))
            continue;
        if (result.report.evidence.outcome.ending == ENDING_TIMEOUT)
            probe_of(runs);
        record_failure(runs, recipe, run, &result, row);
        break;
    }
    add_explanation(runs->arena, recipe, row);
    return true;
}
