/* Spans are "X" events in microseconds. Those of one thread must nest. */
#include "report/json/timeline.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

struct timeline {
    struct arena *arena;
    json_t *events;
    const struct process *process;
};

struct span {
    const char *category, *name, *object;
    int thread;
    int64_t start_ns, end_ns;
};

static void add_span(const struct timeline *timeline, struct span span)
{
    struct arena *arena = timeline->arena;
    json_array_append_new(
        timeline->events,
        must_have(json_pack(
            "{s:s, s:s, s:s, s:i, s:i, s:f, s:f, s:{s:s}}", "ph", "X", "cat", span.category, "name",
            text_as_utf8(arena, span.name), "pid", timeline->process->pid, "tid", span.thread, "ts",
            (double)span.start_ns / 1e3, "dur", (double)MAX(span.end_ns - span.start_ns, 0) / 1e3,
            "args", "object", text_as_utf8(arena, span.object))));
}

static void add_stages(const struct timeline *timeline)
{
    static const char *const names[] = {"load", "init", "main"};
    const struct process *process = timeline->process;
    const int64_t starts[] = {process->forked ? 0 : process->start_ns, process->init_ns,
                              process->main_ns};
    if (!process->init_ns && process->outcome.stage > STAGE_LOAD) {
        add_span(timeline, (struct span){"stage", "run", process->path, process->pid,
                                         process->start_ns, process->end_ns});
        return;
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int64_t end = i + 1 < COUNT_OF(names) && starts[i + 1] ? starts[i + 1] : process->end_ns;
        if (starts[i])
            add_span(timeline,
                     (struct span){"stage", names[i], process->path, process->pid, starts[i], end});
    }
}

/* The call of dlerror that comes next on the thread, if that stays in one stage and constructor. */
static int64_t failure_time(const struct process *process, const struct call *call)
{
    const struct call *next = call + 1, *end = process->calls.at + process->calls.count;
    while (next < end && next->thread != call->thread)
        next++;
    if (next == end || next->kind != CALL_DLERROR ||
        (call->time_ns < process->main_ns && process->main_ns < next->time_ns))
        return call->time_ns;
    vec_each (constructor, &process->constructors) {
        int64_t end_ns = constructor->start_ns + constructor->duration_ns;
        if (constructor->thread == call->thread && call->time_ns < end_ns && end_ns < next->time_ns)
            return call->time_ns;
    }
    return next->time_ns;
}

/* The auditor cannot see dlopen return, so the span ends with the last constructor that it ran, or
 * else when the program asks what went wrong. */
static void add_dlopens(const struct timeline *timeline)
{
    const struct process *process = timeline->process;
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN)
            add_span(
                timeline,
                (struct span){"dlopen",
                              arena_printf(timeline->arena, "dlopen %s", path_base(call->text)),
                              call->text, call->thread, call->time_ns,
                              call->done_ns ? call->done_ns : failure_time(process, call)});
}

static void add_cuda_setups(const struct timeline *timeline)
{
    const struct process *process = timeline->process;
    vec_each (call, &process->cuda.setups)
        add_span(timeline,
                 (struct span){"cuda", call->name, call->caller ? call->caller : process->path,
                               call->thread, call->time_ns, call->time_ns + call->duration_ns});
}

static void add_mpi_init(const struct timeline *timeline)
{
    const struct process *process = timeline->process;
    const struct mpi_use *mpi = &process->mpi;
    if (mpi->init_ns)
        add_span(timeline, (struct span){"stage", "MPI_Init",
                                         mpi->library.path ? mpi->library.path : process->path,
                                         mpi->init_thread, mpi->init_ns,
                                         mpi->init_ns + process_mpi_init_ns(process)});
}

static void add_process(const struct timeline *timeline)
{
    const struct process *process = timeline->process;
    json_array_append_new(
        timeline->events,
        must_have(json_pack("{s:s, s:s, s:i, s:{s:s}}", "ph", "M", "name", "process_name", "pid",
                            process->pid, "args", "name",
                            text_as_utf8(timeline->arena, path_base(process_name(process))))));
    add_stages(timeline);
    add_mpi_init(timeline);
    add_dlopens(timeline);
    add_cuda_setups(timeline);
    vec_each (constructor, &process->constructors)
        add_span(timeline,
                 (struct span){"constructor", constructor_words(timeline->arena, constructor),
                               constructor->object, constructor->thread,
                               MAX(constructor->start_ns, process->start_ns),
                               constructor->start_ns + constructor->duration_ns});
}

const char *timeline_text(struct arena *arena, const struct evidence *evidence)
{
    json_t *root = must_have(json_pack("{s:s, s:[]}", "displayTimeUnit", "ns", "traceEvents"));
    vec_each (process, &evidence->processes)
        add_process(&(struct timeline){arena, json_object_get(root, "traceEvents"), process});
    char *dumped =
        must_have(json_dumps(root, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
    json_decref(root);
    const char *text = arena_printf(arena, "%s\n", dumped);
    free(dumped);
    return text;
}
