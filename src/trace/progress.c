/* The name comes from a file, and the terminal may have been stopped: both are for a worker. */
#include "trace/progress.h"

#include <unistd.h>

#include "base/clock.h"
#include "target/constructor_name.h"

enum { INTERVAL_MS = 500 };

struct slow_start {
    const struct trace_request *request;
    struct process *process;
    struct constructor *running;
};

static void name_and_show(struct arena *arena, void *state)
{
    const struct slow_start *slow = state;
    slow->process->root = proc_root(arena, slow->process->pid, slow->process->root);
    slow->request->progress(constructor_name(arena, slow->process, slow->running));
}

static bool find_slow_start(struct tracer *tracer, struct slow_start *slow)
{
    EACH_TRACEE (tracee, tracer) {
        slow->process = &tracee->process;
        if (tracee->process.outcome.stage == STAGE_MAIN)
            continue;
        tracee_catch_up(tracer, tracee);
        if (tracee->process.outcome.stage < STAGE_MAIN &&
            (slow->running = log_reader_running(&tracee->reader, 0)))
            return true;
    }
    return false;
}

/* One line for each constructor: the program is writing to this terminal too. */
void progress_show(struct tracer *tracer, struct progress *progress)
{
    static const struct worker_part showing = {.what = "a slow constructor's name"};
    struct slow_start slow = {.request = tracer->request};
    if (!progress->due_ns || clock_now_ns() < progress->due_ns)
        return;
    progress->due_ns = clock_now_ns() + INTERVAL_MS * NS_PER_MS;
    if ((progress->worker.pid && !worker_poll(&progress->worker)) ||
        !find_slow_start(tracer, &slow) || slow.running->start_ns == progress->shown_start_ns)
        return;
    progress->shown_start_ns = slow.running->start_ns;
    arena_free(&progress->arena);
    progress->worker = (struct worker){.step = name_and_show,
                                       .arena = &progress->arena,
                                       .state = &slow,
                                       .whole = &showing,
                                       .kept_fd = STDERR_FILENO};
    worker_start(&progress->worker);
}

void progress_close(struct progress *progress)
{
    worker_cancel(&progress->worker);
    arena_free(&progress->arena);
}
