/* With T for the time that the failure takes, a trial has got past it if it lasts 2 T + 1 s and has
 * used another T of CPU time after it should have failed. One that uses less is looked at after
 * 3 T + 3 s, and has got past it if it is still at work. */
#include "diagnose/bisect/trial.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "diagnose/bisect/work.h"
#include "model/path_list.h"

enum { GRACE_MS = 250, LEAST_CPU_MS = 300, BUSY_ONE_PART_IN = 10 };

static int64_t least_life_ns(int64_t failure_ns)
{
    return 2 * failure_ns + NS_PER_S;
}

static int64_t most_life_ns(int64_t failure_ns)
{
    return 3 * failure_ns + 3 * NS_PER_S;
}

/* The last run lives longer, in case the failure has only been delayed. */
static void set_times(const struct baseline *baseline, bool is_last, struct trace_request *request)
{
    struct trial_limits *limits = request->trial;
    int64_t failure_ns = baseline->failure.duration_ns;
    if (baseline->timeout_ns) {
        request->timeout_ns = limits->least_ns = baseline->timeout_ns * (is_last ? 2 : 1);
        limits->work_from_ns = request->timeout_ns / 2;
        return;
    }
    limits->work_from_ns = failure_ns * 3 / 2 + GRACE_MS * NS_PER_MS;
    limits->enough_cpu_ns = MAX(failure_ns, LEAST_CPU_MS * NS_PER_MS);
    limits->least_ns = is_last ? 2 * most_life_ns(failure_ns) : least_life_ns(failure_ns);
    request->timeout_ns = MAX(limits->least_ns, most_life_ns(failure_ns));
}

/* A search path that keeps some entries is safe to expand. */
static void list_changed(struct arena *arena, const struct remedy *remedy,
                         struct trial_limits *limits)
{
    vec_each (change, &remedy->variables) {
        const char *name = text_variable_name(arena, *change);
        bool is_search_path = path_list_is_search_path(name);
        if (!strchr(*change, '=') || !is_search_path)
            vec_add(arena, &limits->changed_variables, name);
        if (!is_search_path && text_starts(getenv(name), "/"))
            vec_add(arena, &limits->changed_paths, name);
    }
}

static unsigned work_of(const struct baseline *baseline, struct trial *trial)
{
    const struct trial_limits *limits = &trial->limits;
    const struct evidence *evidence = &trial->report.evidence;
    int64_t failure_ns = baseline->failure.duration_ns, from_ns = limits->work_from_ns;
    int64_t until_ns = baseline->timeout_ns ? limits->least_ns : most_life_ns(failure_ns);
    int64_t late_ns = baseline->timeout_ns ? from_ns : least_life_ns(failure_ns);
    unsigned work = limits->used_gpu ? WORK_GPU : 0;
    if (limits->cpu_ns >= (until_ns - from_ns) / BUSY_ONE_PART_IN &&
        !work_is_only_spinning(&trial->arena, evidence))
        work |= WORK_CPU;
    if (work_shows_in_output(evidence, &baseline->last_words, late_ns))
        work |= WORK_OUTPUT;
    return work;
}

/* A loop is found at another place each time, and no look tells it from a long computation. */
static void judge_overdue(const struct baseline *baseline, struct trial *trial)
{
    if (trial->work & ~baseline->work) {
        trial->result = RESULT_GOT_PAST;
        trial->ending = "outlived the failure, still at work, and was ended";
    } else if (!baseline->timeout_ns) {
        trial->result = RESULT_OTHER;
        trial->ending = "did no more work, and was ended";
    } else if (trial->work & WORK_CPU) {
        trial->result = RESULT_SAME;
    }
}

static bool is_late(const struct baseline *baseline, const struct trial *trial)
{
    return !baseline->timeout_ns &&
           trial->failure.duration_ns > least_life_ns(baseline->failure.duration_ns);
}

static void judge(const struct baseline *baseline, bool is_last, struct trial *trial)
{
    trial->ending = NULL;
    trial->result = rerun_compare(&baseline->failure, &trial->report, &trial->failure);
    if (trial->limits.met_script) {
        trial->result = RESULT_OTHER;
    } else if (trial->report.evidence.outcome.ending == ENDING_TIMEOUT) {
        judge_overdue(baseline, trial);
    } else if (trial->result == RESULT_OTHER && !trial->failure.id) {
        trial->ending = "gave a status of 0, with a usage text or the same failure";
    } else if (is_last && trial->result == RESULT_OTHER && is_late(baseline, trial)) {
        bool ends_alike = trial->failure.status == baseline->failure.status &&
                          text_equal(trial->failure.site, baseline->failure.site);
        trial->result = ends_alike ? RESULT_SAME : RESULT_GOT_PAST;
        trial->ending = ends_alike ? NULL : "outlived the failure, and later failed in another way";
    }
}

bool trial_run(const struct session *session, const struct baseline *baseline,
               const struct remedy *remedy, bool is_last, struct trial *trial, struct error *error)
{
    struct arena *arena = &trial->arena;
    /* With no wish for a report, it collects only what the verdict needs. */
    struct session own = {
        .arena = arena,
        .options = {.operands = session->options.operands, .cuda = session->options.cuda},
        .request = session->request,
        .report.evidence = {.program = session->report.evidence.program,
                            .rank = session->report.evidence.rank},
        .inputs = session->inputs};
    struct trace_request *request = &own.request;
    AUTO_CLOSE int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nothing < 0)
        return error_set(error, "cannot open /dev/null: %m");
    struct input_copy input = inputs_copy_standard(&session->inputs);
    request->streams[STDIN_FILENO] = MAX(input.ends[0], 0);
    request->streams[STDOUT_FILENO] = request->streams[STDERR_FILENO] = nothing;
    request->remedy = remedy;
    request->accesses = &trial->accesses;
    request->trial = &trial->limits;
    list_changed(arena, remedy, &trial->limits);
    trial->limits.outputs = session->inputs.outputs;
    set_times(baseline, is_last, request);
    bool ran = rerun(&own, *request, &trial->report, error);
    input_copy_close(&input);
    if (!ran)
        return false;
    trial->failure = rerun_failure(arena, &trial->report);
    if (trial->report.evidence.outcome.ending == ENDING_TIMEOUT)
        trial->work = work_of(baseline, trial);
    judge(baseline, is_last, trial);
    return true;
}

bool trial_extend_baseline(struct baseline *baseline, const struct trial *trial)
{
    bool hangs_late = baseline->timeout_ns && trial->limits.least_ns > baseline->timeout_ns;
    if (trial->result != RESULT_SAME || !(hangs_late || is_late(baseline, trial)))
        return false;
    baseline->timeout_ns *= 2;
    baseline->failure.duration_ns = trial->failure.duration_ns;
    return true;
}

bool trial_calibrate(struct baseline *baseline, struct trial *trial, bool is_first)
{
    bool hangs = baseline->timeout_ns && trial->report.evidence.outcome.ending == ENDING_TIMEOUT;
    bool words_vary =
        baseline->failure.message && !baseline->failure.words_vary && trial->result == RESULT_OTHER;
    baseline->failure.words_vary |= words_vary;
    if (hangs)
        baseline->failure.message = NULL;
    if (hangs && is_first)
        baseline->work = trial->work;
    if (!words_vary && !(hangs && is_first))
        return false;
    judge(baseline, false, trial);
    return words_vary && trial->result == RESULT_SAME;
}

void trial_become_baseline(struct arena *arena, struct baseline *baseline,
                           const struct trial *trial)
{
    const struct failure first = baseline->failure;
    baseline->failure = rerun_failure(arena, &trial->report);
    baseline->failure.duration_ns = MAX(first.duration_ns, trial->failure.duration_ns);
    baseline->failure.message = first.message;
    baseline->failure.words_vary = first.words_vary;
    vec_each (process, &trial->report.evidence.processes)
        vec_each (line, &process->last_words.lines)
            vec_add(arena, &baseline->last_words, arena_strdup(arena, *line));
}
