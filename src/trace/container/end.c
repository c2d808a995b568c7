/* Descriptors of the root and the namespace would not keep the files: a runtime kills the FUSE
 * server of its image, or deletes an unpacked one. They would also delay its unmounting. */
#include "trace/container/end.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/root_file.h"
#include "base/text.h"
#include "trace/hold.h"

/* The ranks of a job, or the runs of a test suite, all fail alike. */
enum { SEARCHES_PER_PROGRAM = 6 };

struct container_end {
    const struct container_callback *callback;
    pid_t thread;
    struct evidence evidence;
    struct numbers places; /* of each of its processes among the kept; -1 if it is no member */
    bool was_readable;
};

static struct tracee *parent_of(const struct tracer *tracer, const struct tracee *tracee)
{
    const struct thread *parent = tracer_thread(tracer, tracee->process.parent_pid);
    return parent && parent->tracee && parent->tracee->order < tracee->order ? parent->tracee
                                                                             : NULL;
}

static bool is_first_process(const struct tracer *tracer, const struct tracee *tracee)
{
    const struct tracee *parent = parent_of(tracer, tracee);
    return !parent || parent->last_thread ||
           !root_equal(parent->process.root, tracee->process.root);
}

static bool is_member(const struct kept_process *kept, const struct tracee *first)
{
    return kept->awaits_container_end && root_equal(kept->process.root, first->process.root);
}

static bool is_above(const struct tracer *tracer, const struct tracee *tracee, int pid)
{
    while (tracee && tracee->process.pid != pid)
        tracee = parent_of(tracer, tracee);
    return tracee != NULL;
}

/* Returns the arena that then holds all the members, or NULL if none is worth reading files for. */
static struct arena *gather_members(struct tracer *tracer, const struct tracee *first)
{
    const struct container_callback *callback = &tracer->request->on_container_end;
    struct arena *arena = NULL;
    vec_each (kept, &tracer->kept)
        if (!arena && is_member(kept, first) &&
            callback->is_wanted(callback->context, &kept->process))
            arena = kept->arena;
    vec_each (kept, &tracer->kept) {
        if (!is_member(kept, first))
            continue;
        if (arena && arena != kept->arena)
            arena_adopt(arena, kept->arena);
        kept->awaits_container_end = arena != NULL;
    }
    return arena;
}

static int place_of(const struct tracer *tracer, int order)
{
    int place = (int)tracer->kept.count - 1;
    while (tracer->kept.at[place].order != order)
        place--;
    return place;
}

/* Those above the first process tell who launched it, and who set its variables. */
static void list_processes(struct tracer *tracer, const struct tracee *first, struct arena *arena,
                           struct container_end *end)
{
    struct arena *scratch = &first->hold->scratch;
    struct VEC(struct kept_process) all = {0};
    vec_each (kept, &tracer->kept)
        if (is_member(kept, first) || is_above(tracer, first, kept->process.pid))
            vec_add(scratch, &all, *kept);
    for (const struct tracee *it = first; (it = parent_of(tracer, it));)
        if (!it->finished)
            vec_add(scratch, &all, {.order = it->order, .process = it->process});
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, kept_process_compare);
    vec_each (it, &all) {
        int place = is_member(it, first) ? place_of(tracer, it->order) : -1;
        if (place >= 0)
            tracer->kept.at[place].awaits_container_end = false;
        else if (it->process.skips_files)
            it->process.root = &root_gone;
        it->process.skips_files = place < 0;
        vec_add(scratch, &end->places, place);
        vec_add(arena, &end->evidence.processes, it->process);
    }
}

static bool is_repeated(const struct tracer *tracer, const struct process *first)
{
    int count = 0;
    vec_each (kept, &tracer->kept)
        count += kept->arena && kept->process.loading.loader_message &&
                 text_equal(kept->process.path, first->path);
    return count > SEARCHES_PER_PROGRAM;
}

/* No cache has this name, so a FUSE server that has been killed shows. */
static bool is_readable(const struct root *root, pid_t thread)
{
    SCRATCH_ARENA(scratch);
    const char *absent = arena_printf(&scratch, "/.cudiag-%d-%" PRId64, thread, clock_now_ns());
    return root && root_access(root, absent, F_OK) && errno == ENOENT &&
           root_access(root, "/", F_OK) == 0;
}

static void read_files(struct arena *arena, void *state)
{
    struct container_end *end = state;
    const struct root *root = proc_root(arena, end->thread, NULL);
    if (!is_readable(root, end->thread))
        return;
    vec_each (process, &end->evidence.processes)
        process->root = process->skips_files ? process->root : root;
    end->callback->examine(end->callback->context, arena, &end->evidence);
    end->was_readable = is_readable(root, end->thread);
}

static void on_files_read(struct tracer *tracer, struct tracee *first)
{
    const struct container_end *end = first->hold->state;
    struct evidence *evidence = tracer->evidence;
    strings_append(tracer->arena, &evidence->unseen, &first->hold->worker.left_out);
    if (!end->was_readable)
        return;
    vec_each (place, &end->places) {
        struct process *process = &end->evidence.processes.at[place - end->places.at];
        process->skips_files = true;
        if (*place >= 0)
            tracer->kept.at[*place].process = *process;
    }
    if (!evidence->gpu_node.examined)
        evidence->gpu_node = end->evidence.gpu_node;
}

static void end_container(struct tracer *tracer, struct tracee *first)
{
    static const struct worker_part files = {.what = "the files of a container"};
    int status = first->exit_status;
    tracee_finish(tracer, first, WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL, status);
    struct arena *arena = gather_members(tracer, first);
    if (!arena)
        return;
    struct container_end *end = first->hold
                                    ? hold_new_state(first->hold, sizeof *end)
                                    : hold_begin(tracer, first, first->last_thread, sizeof *end);
    *end = (struct container_end){&tracer->request->on_container_end, first->last_thread,
                                  .evidence = {.pid = first->process.pid}};
    if (!is_repeated(tracer, &first->process))
        end->evidence.outcome = first->process.outcome;
    list_processes(tracer, first, arena, end);
    hold_run(first, &files, read_files, on_files_read);
    first->hold->purpose = HOLD_FOR_EXAMINATION;
    first->hold->worker.arena = arena;
}

/* A signal brings every thread here, and the first may yet be examined. */
static bool ends_process(const struct thread *thread, int status)
{
    struct registers registers;
    if (WIFSIGNALED(status))
        return thread->id == thread->tracee->process.pid;
    return registers_get(thread->id, &registers) &&
           arch_system_call(&registers) == SYSTEM_CALL_EXIT;
}

static bool is_due(const struct tracer *tracer, const struct tracee *tracee)
{
    return tracee->process.root && tracer->request->on_container_end.examine &&
           is_first_process(tracer, tracee);
}

void container_end_on_exit_stop(struct tracer *tracer, struct thread *thread, int status)
{
    struct tracee *tracee = thread->tracee;
    bool is_examined = tracee->hold && tracee->hold->stage != HOLD_DYING;
    /* An examination may yet find that it has changed its root. */
    if (tracee->last_thread || !(is_examined || is_due(tracer, tracee)) ||
        !ends_process(thread, status))
        return;
    tracee->last_thread = thread->id;
    tracee->exit_status = status;
    if (!is_examined)
        end_container(tracer, tracee);
}

void container_end_on_examined(struct tracer *tracer, struct tracee *tracee)
{
    if (tracee->last_thread && is_due(tracer, tracee))
        end_container(tracer, tracee);
}
