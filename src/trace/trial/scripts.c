/* Think of rm -rf "$WORK/tmp" in a trial that has unset WORK. */
#include "trace/trial/scripts.h"

#include "trace/hold.h"
#include "trace/terminate.h"

static bool has_any(const struct names *names, const struct strings *wanted)
{
    vec_each (name, wanted)
        if (names_have(names, *name))
            return true;
    return false;
}

static bool is_endangered(const struct script_needs *needs, const struct trial_limits *trial)
{
    return (needs->is_unread && trial->changed_variables.count) ||
           has_any(&needs->variables, &trial->changed_variables) ||
           has_any(&needs->beside_removal, &trial->changed_paths);
}

bool trial_admit_script(struct tracer *tracer, const struct script_needs *needs)
{
    struct trial_limits *trial = tracer->request->trial;
    needs_add(tracer->arena, &tracer->request->accesses->scripts, needs);
    if (!trial || !is_endangered(needs, trial))
        return true;
    trial->met_script = true;
    terminate_kill(tracer, ENDING_TIMEOUT, NULL);
    return false;
}

struct opened_file {
    const char *path;
    struct script_needs needs;
};

static void read_file(struct arena *arena, void *state)
{
    struct opened_file *file = state;
    needs_of_file(arena, &file->needs, file->path);
}

static void on_file_read(struct tracer *tracer, struct tracee *tracee)
{
    struct opened_file *file = tracee->hold->state;
    file->needs.is_unread |= tracee->hold->worker.trouble != NULL;
    trial_admit_script(tracer, &file->needs);
}

void trial_read_opened_file(struct tracer *tracer, const struct thread *thread, int fd)
{
    static const struct worker_part reading = {.what = "a file that it read", .result_mib = 16};
    struct tracee *tracee = thread->tracee;
    if (!tracer->request->accesses || tracee->hold || tracee->finished || tracer->closing)
        return;
    struct opened_file *file = hold_begin(tracer, tracee, thread->id, sizeof *file);
    file->path = arena_printf(&tracee->hold->scratch, "/proc/%d/fd/%d", thread->id, fd);
    hold_run(tracee, &reading, read_file, on_file_read);
}
