/* Runs cudiag-probe until every GPU has had its turn, and sums up. */
#include "gpu/probe.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "gpu/child.h"
#include "gpu/probe_reader.h"
#include "host/cuda_tool.h"

enum {
    DEFAULT_DEADLINE_S = 30, /* cuInit wakes every GPU, which takes seconds for each */
    LONGEST_DEADLINE_S = 86400,
    HANG_LIMIT = 2, /* after which the other GPUs would only add to the wait */
};

/* 0 if the variable holds nonsense. */
static int64_t step_limit_ns(void)
{
    const char *text = getenv("CUDIAG_PROBE_DEADLINE");
    if (!text || !*text)
        return DEFAULT_DEADLINE_S * NS_PER_S;
    char *end;
    double seconds = strtod(text, &end);
    return !*end && seconds > 0 && seconds <= LONGEST_DEADLINE_S ? seconds * NS_PER_S : 0;
}

static void not_started(struct probe_reader *reader, const char *why)
{
    probe_reader_fault(reader, (struct probe_fault){.cause = PROBE_NOT_STARTED},
                       arena_printf(reader->arena, "the probe itself could not start: %s", why));
}

/* The loader's message, and the variables that may be behind it. */
static const char *start_clues(const struct probe_reader *reader, const char *ending)
{
    static const char *const suspects[] = {"LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH"};
    struct arena *arena = reader->arena;
    const char **last_line = vec_last(&reader->probe->output);
    const char *clues = arena_printf(arena, "it %s", ending);
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        const char *value = strings_value(&reader->environment, suspects[i]);
        if (value && *value)
            clues = arena_printf(arena, "%s, with %s=%s", clues, suspects[i],
                                 text_shorten(arena, value, 120));
    }
    return last_line ? arena_printf(arena, "%s: %s", clues, *last_line) : clues;
}

static const char *ending_of(struct arena *arena, const struct child *child)
{
    if (child->hung)
        return arena_printf(arena, "hung for %g s", (double)child->allowed_ns / NS_PER_S);
    if (WIFSIGNALED(child->status))
        return arena_printf(arena, "died of %s", text_signal(arena, WTERMSIG(child->status)));
    return arena_printf(arena, "exited with status %d", WEXITSTATUS(child->status));
}

static void add_bad_ending(struct probe_reader *reader, const struct child *child)
{
    const char *ending = ending_of(reader->arena, child);
    if (!reader->step) {
        not_started(reader, start_clues(reader, ending));
        return;
    }
    if (text_equal(reader->step->name, PROBE_NVML_STEP)) {
        reader->probe->nvml_error = arena_printf(reader->arena, "it %s", ending);
        return;
    }
    struct probe_fault fault = {.cause = child->hung ? PROBE_HANG : PROBE_CRASH};
    if (!child->hung && WIFSIGNALED(child->status))
        fault.signal = WTERMSIG(child->status);
    /* These two come from outside, as from the out-of-memory killer. */
    const char *who = fault.signal == SIGKILL || fault.signal == SIGTERM ? "probe" : "driver";
    probe_reader_fault(reader, fault,
                       arena_printf(reader->arena, "the %s %s in the %s step%s", who, ending,
                                    reader->step->name,
                                    child->hung ? " (CUDIAG_PROBE_DEADLINE sets the limit)" : ""));
}

static void add_output(struct probe_reader *reader, const char *output)
{
    struct strings lines = text_split(reader->arena, output, "\n");
    vec_each (line, &lines)
        if (**line)
            vec_add(reader->arena, &reader->probe->output, arena_strdup(reader->arena, *line));
}

static bool start(struct probe_reader *reader, const struct probe_request *request, size_t first,
                  struct child *child, struct error *error)
{
    int64_t limit_ns = step_limit_ns();
    if (!limit_ns)
        return error_set(error, "CUDIAG_PROBE_DEADLINE must be a number of seconds, up to %d",
                         LONGEST_DEADLINE_S);
    const char *program = file_real_path(reader->arena, request->program);
    if (!program)
        return error_set(error, "%s: %m", request->program);
    enum probe_nvml_use use = reader->probe->nvml_error ? PROBE_NVML_NEVER
                              : request->wants_holders  ? PROBE_NVML_ALWAYS
                                                        : PROBE_NVML_IF_REFUSED;
    char *argv[] = {(char *)program, (char *)reader->libcuda,
                    arena_printf(reader->arena, "%d", use),
                    arena_printf(reader->arena, "%zu", first), NULL};
    /* A job may have removed the folder that it ran in. */
    bool can_enter = request->directory && access(request->directory, X_OK) == 0;
    struct spawn spawn = {.argv = argv,
                          .environment = strings_array(reader->arena, &reader->environment),
                          .directory = can_enter ? request->directory : NULL};
    return child_start(child, &spawn, limit_ns, error);
}

/* Returns the GPU that brought the child down, if one did. */
static const struct probe_device *run_from(struct probe_reader reader,
                                           const struct probe_request *request, size_t first)
{
    struct child child = {0};
    struct error error;
    if (!start(&reader, request, first, &child, &error)) {
        not_started(&reader, error.text);
        return NULL;
    }
    for (struct probe_record record; child_read(&child, &record);)
        probe_reader_add(&reader, &record);
    probe_reader_end_step(&reader, clock_now_ns());
    add_output(&reader, child.output);
    if (child.hung || !reader.complete)
        add_bad_ending(&reader, &child);
    return reader.device;
}

static bool ended_in_nvml(const struct probe_device *device)
{
    return text_equal(device->steps.at[device->steps.count - 1].name, PROBE_NVML_STEP);
}

/* A GPU whose turn NVML has spoilt gets another, without NVML. */
static void run_all(struct probe_reader reader, const struct probe_request *request)
{
    const struct probe_device *failed = run_from(reader, request, 0);
    for (int hangs = 0; failed;) {
        bool again = ended_in_nvml(failed);
        if (!again && (failed == vec_last(&reader.probe->devices) ||
                       (failed->fault.cause == PROBE_HANG && ++hangs == HANG_LIMIT)))
            break;
        failed = run_from(reader, request, failed->ordinal + !again);
    }
}

static enum probe_status status_of(enum probe_cause cause)
{
    if (cause == PROBE_NO_FAULT)
        return PROBE_OK;
    return cause < PROBE_BAD_LIBRARY ? PROBE_SKIPPED : PROBE_FAILED;
}

/* A GPU is ok only with a result to show for it. */
static void sum_up_device(struct probe_device *device)
{
    if (device->fault.cause == PROBE_NO_FAULT && isnan(device->relative_error)) {
        device->fault.cause = PROBE_NOT_REACHED;
        device->reason = "the probe ended before this GPU's turn";
    }
    device->status = status_of(device->fault.cause);
}

/* The first GPU that failed gives the node's status; else the driver; else one that was skipped. */
static void sum_up(struct arena *arena, struct probe *probe)
{
    vec_each_reversed (device, &probe->devices) {
        sum_up_device(device);
        if (device->status == PROBE_FAILED || (device->fault.cause && !probe->fault.cause)) {
            probe->fault = device->fault;
            probe->reason = arena_printf(arena, "GPU %d: %s", device->ordinal, device->reason);
        }
    }
    probe->status = status_of(probe->fault.cause);
}

void probe_run(struct arena *arena, const struct probe_request *request, struct probe *probe)
{
    *probe = (struct probe){.attempted = true};
    struct strings environment =
        strings_of(arena, request->environment ? request->environment : environ);
    struct probe_reader reader = {
        .arena = arena,
        .probe = probe,
        .libcuda = request->libcuda ? request->libcuda : "libcuda.so.1",
        /* The tool would never attach to the probe, nor is our kernel what its user asks about. */
        .environment = cuda_tool_removed(arena, &environment)};
    /* With SIGCHLD ignored, as some launchers leave it, no ending could be collected. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    run_all(reader, request);
    sigaction(SIGCHLD, &inherited, NULL);
    sum_up(arena, probe);
}
