/* Starts the children, and says how one that did not get to its end went. */
#include "gpu/probe_task.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "gpu/child.h"
#include "gpu/probe_progress.h"

enum {
    DEFAULT_DEADLINE_S = 30, /* cuInit wakes every GPU, which takes seconds for each */
    LONGEST_DEADLINE_S = 86400,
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

static void add_bad_ending(struct probe_task *task, const struct child *child)
{
    struct probe_reader *reader = &task->reader;
    const char *ending = ending_of(reader->arena, child);
    if (!reader->step) {
        not_started(reader, start_clues(reader, ending));
        return;
    }
    if (probe_task_ended_in_nvml(task)) {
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

static char **command_of(const struct probe_task *task, const struct probe_request *request,
                         const char *program)
{
    struct arena *arena = task->reader.arena;
    enum probe_nvml_use use = task->reader.probe->nvml_error ? PROBE_NVML_NEVER
                              : request->wants_holders       ? PROBE_NVML_ALWAYS
                                                             : PROBE_NVML_IF_REFUSED;
    struct strings words = {0};
    vec_add(arena, &words, program);
    vec_add(arena, &words, task->reader.libcuda);
    vec_add(arena, &words, arena_printf(arena, "%d", task->kind));
    vec_add(arena, &words, arena_printf(arena, "%d", use));
    vec_each (ordinal, &task->ordinals)
        vec_add(arena, &words, arena_printf(arena, "%d", *ordinal));
    return strings_array(arena, &words);
}

static bool start(const struct probe_task *task, const struct probe_request *request,
                  struct child *child, struct error *error)
{
    const struct probe_reader *reader = &task->reader;
    int64_t limit_ns = step_limit_ns();
    if (!limit_ns)
        return error_set(error, "CUDIAG_PROBE_DEADLINE must be a number of seconds, up to %d",
                         LONGEST_DEADLINE_S);
    const char *program = file_real_path(reader->arena, request->program);
    if (!program)
        return error_set(error, "%s: %m", request->program);
    /* A job may have removed the folder that it ran in. */
    bool can_enter = request->directory && access(request->directory, X_OK) == 0;
    struct spawn spawn = {.argv = command_of(task, request, program),
                          .environment = strings_array(reader->arena, &reader->environment),
                          .directory = can_enter ? request->directory : NULL};
    return child_start(child, &spawn, limit_ns, error);
}

static void finish(struct probe_task *task, const struct child *child)
{
    struct probe_reader *reader = &task->reader;
    task->hung = child->hung;
    probe_reader_end_step(reader, child->end_ns);
    add_output(reader, child->output);
    if (child->hung || !reader->complete)
        add_bad_ending(task, child);
}

struct probe_task probe_task(const struct probe_reader *reader, enum probe_task_kind kind,
                             int ordinal)
{
    struct probe_task task = {.kind = kind, .reader = *reader};
    vec_add(reader->arena, &task.ordinals, ordinal);
    return task;
}

void probe_tasks_run(const struct probe_request *request, struct probe_task *tasks, size_t count)
{
    SCRATCH_ARENA(scratch);
    struct child *children = arena_alloc(&scratch, count * sizeof *children), *sender;
    struct error error;
    struct probe_record record;
    for (size_t i = 0; i < count; i++)
        if (!start(&tasks[i], request, &children[i], &error))
            not_started(&tasks[i].reader, error.text);
    while ((sender = children_read(children, count, &record))) {
        struct probe_reader *reader = &tasks[sender - children].reader;
        probe_reader_add(reader, &record);
        if (request->shows_progress && record.kind == PROBE_RECORD_STEP)
            probe_progress_show(reader->probe);
    }
    for (size_t i = 0; i < count; i++)
        if (children[i].end_ns)
            finish(&tasks[i], &children[i]);
}

bool probe_task_ended_in_nvml(const struct probe_task *task)
{
    const struct probe_reader *reader = &task->reader;
    return reader->in_nvml || (reader->step && text_equal(reader->step->name, PROBE_NVML_STEP));
}
