/* With T for the time that the failure takes, a trial has got past it if it lasts 2 T + 1 s and has
 * used another T of CPU time after it should have failed. One that uses less is looked at after
 * 3 T + 3 s, and has got past it if it is still at work. */
#include "diagnose/bisect/trial.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "model/path_list.h"
#include "model/position.h"
#include "rules/line_kind.h"

enum { GRACE_MS = 250, LEAST_CPU_MS = 300, BUSY_ONE_PART_IN = 10, LEAST_NEW_LINES = 2 };

static int64_t least_life_ns(int64_t failure_ns)
{
    return 2 * failure_ns + NS_PER_S;
}

static void set_times(const struct baseline *baseline, bool is_last, struct trace_request *request)
{
    struct trial_limits *limits = request->trial;
    int64_t failure_ns = baseline->failure.duration_ns;
    if (baseline->is_hang) {
        limits->work_from_ns = request->timeout_ns / 2;
        limits->least_ns = request->timeout_ns;
        return;
    }
    failure_ns = is_last ? least_life_ns(failure_ns) : failure_ns;
    limits->work_from_ns = failure_ns * 3 / 2 + GRACE_MS * NS_PER_MS;
    limits->least_ns = least_life_ns(failure_ns);
    limits->enough_cpu_ns = MAX(failure_ns, LEAST_CPU_MS * NS_PER_MS);
    request->timeout_ns = 3 * failure_ns + 3 * NS_PER_S;
}

/* A search path that keeps some entries is safe to expand. */
static struct strings changed_variables(struct arena *arena, const struct remedy *remedy)
{
    struct strings names = {0};
    vec_each (change, &remedy->variables) {
        const char *name = arena_strndup(arena, *change, strcspn(*change, "="));
        if (!strchr(*change, '=') || !path_list_is_search_path(name))
            vec_add(arena, &names, name);
    }
    return names;
}

/* A rank that waits in MPI spins. */
static bool ranks_only_wait(struct arena *arena, const struct evidence *evidence)
{
    bool any_waits = false;
    vec_each (process, &evidence->processes) {
        struct position position = position_of(arena, process);
        if (position.state == RANK_COMPUTING ||
            (position.state == RANK_IN_MPI && position.motion != MOTION_STILL))
            return false;
        any_waits |= position.state == RANK_IN_MPI;
    }
    return any_waits;
}

static bool tells_of_work(const char *line)
{
    return line_kind(line) == LINE_PLAIN && !line_tells_of_waiting(line);
}

/* Lines that still wait in stdio's buffer have no time. They are later than the failure if they
 * follow all that the failing run wrote. */
static size_t count_new_lines(const struct baseline *baseline, const struct strings *lines)
{
    size_t count = 0;
    vec_each_reversed (line, lines) {
        if (strings_contain(&baseline->last_words, *line))
            return count;
        count += tells_of_work(*line);
    }
    return baseline->last_words.count < LINES_OF_STREAM ? count : 0;
}

static bool wrote_late(const struct baseline *baseline, const struct process *process,
                       int64_t late_ns)
{
    const struct last_words *words = &process->last_words;
    size_t end = 0;
    vec_each (passage, &words->passages) {
        end += passage->lines;
        if (end && tells_of_work(words->lines.at[end - 1]) &&
            (passage->time_ns ? passage->time_ns >= late_ns
                              : count_new_lines(baseline, &words->lines) >= LEAST_NEW_LINES))
            return true;
    }
    return false;
}

static unsigned work_of(const struct baseline *baseline, struct trial *trial, int64_t timeout_ns)
{
    const struct trial_limits *limits = &trial->limits;
    const struct evidence *evidence = &trial->report.evidence;
    int64_t busy_ns = (timeout_ns - limits->work_from_ns) / BUSY_ONE_PART_IN;
    unsigned work = 0;
    if (limits->cpu_ns >= (baseline->is_hang ? busy_ns : MIN(busy_ns, limits->enough_cpu_ns)) &&
        !ranks_only_wait(&trial->arena, evidence))
        work |= WORK_CPU;
    vec_each (process, &evidence->processes)
        if (wrote_late(baseline, process,
                       baseline->is_hang ? limits->work_from_ns : limits->least_ns))
            work |= WORK_OUTPUT;
    return work;
}

/* A loop is found at another place each time, and no look tells it from a long computation. */
static void judge_overdue(const struct baseline *baseline, struct trial *trial)
{
    if (trial->work & ~baseline->work) {
        trial->result = RESULT_GOT_PAST;
        trial->ending = "outlived the failure, still at work, and was ended";
    } else if (!baseline->is_hang) {
        trial->result = RESULT_OTHER;
        trial->ending = "did no more work, and was ended";
    } else if (trial->work & WORK_CPU) {
        trial->result = RESULT_SAME;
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
    trial->limits.changed_variables = changed_variables(arena, remedy);
    set_times(baseline, is_last, request);
    bool ran = rerun(&own, *request, &trial->report, error);
    input_copy_close(&input);
    if (!ran)
        return false;
    trial->failure = rerun_failure(arena, &trial->report);
    trial->result = rerun_compare(&baseline->failure, &trial->report, &trial->failure);
    if (trial->report.evidence.outcome.ending == ENDING_TIMEOUT) {
        trial->work = work_of(baseline, trial, request->timeout_ns);
        judge_overdue(baseline, trial);
    }
    return true;
}

bool trial_failed_late(const struct baseline *baseline, const struct trial *trial)
{
    return !baseline->is_hang && trial->result == RESULT_SAME &&
           trial->failure.duration_ns > least_life_ns(baseline->failure.duration_ns);
}

struct strings trial_last_words(struct arena *arena, const struct evidence *evidence)
{
    struct strings lines = {0};
    vec_each (process, &evidence->processes)
        vec_each (line, &process->last_words.lines)
            vec_add(arena, &lines, arena_strdup(arena, *line));
    return lines;
}
