/* The program can overwrite the record, so every text and index in it is checked. */
#include "trace/log/cuda_kernels.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/demangle.h"

enum { FEWEST_POLLS = 3, POLL_PAUSE_MS = 1500, KERNEL_LIMIT = 256 };

struct reading {
    const struct log_reader *reader;
    const struct cuda_state *state;
    struct cuda_use *cuda;
    const struct cuda_state_graph_names *graph_names; /* empty if there are none */
    uint32_t listed_names[KERNEL_LIMIT];              /* of the graphs' kernels in `cuda` */
};

static const char *demangled(const struct reading *reading, const char *text, size_t limit)
{
    struct arena *arena = reading->reader->arena;
    return *text ? demangle(arena, arena_strndup(arena, text, limit)) : NULL;
}

static const char *kernel_name(const struct reading *reading, size_t index)
{
    if (index >= CUDA_STATE_KERNELS || reading->state->kernels[index].is_graph)
        return NULL;
    const struct cuda_state_name *name = &reading->state->launched[index].name;
    return demangled(reading, name->text, sizeof name->text);
}

/* Graphs share most of their kernels, so each is listed once. Name 0 stands for those not kept. */
static void add_graph_kernel(struct reading *reading, uint32_t name, int64_t launches)
{
    struct cuda_use *cuda = reading->cuda;
    size_t room = sizeof reading->graph_names->text;
    name = name > room ? 0 : name;
    for (size_t i = 0; i < cuda->kernels.count && i < KERNEL_LIMIT; i++)
        if (cuda->kernels.at[i].in_graph && reading->listed_names[i] == name) {
            cuda->kernels.at[i].launches += launches;
            return;
        }
    if (cuda->kernels.count >= KERNEL_LIMIT) {
        cuda->more_kernels = true;
        return;
    }
    reading->listed_names[cuda->kernels.count] = name;
    vec_add(
        reading->reader->arena, &cuda->kernels,
        {.name = name ? demangled(reading, reading->graph_names->text + name - 1, room - name + 1)
                      : NULL,
         .launches = launches,
         .in_graph = true});
}

static void add_launched(struct reading *reading, size_t index)
{
    const struct cuda_state_graph *graph = &reading->state->launched[index].graph;
    int64_t launches = (int64_t)reading->state->kernels[index].pending;
    if (!reading->state->kernels[index].is_graph) {
        vec_add(reading->reader->arena, &reading->cuda->kernels,
                {.name = kernel_name(reading, index), .launches = launches});
        return;
    }
    for (size_t i = 0; i < CUDA_STATE_GRAPH_KERNELS && graph->names[i]; i++)
        add_graph_kernel(reading, graph->names[i], launches);
    if (graph->incomplete || !*graph->names)
        add_graph_kernel(reading, 0, launches);
}

static int by_last_launch(const void *a, const void *b)
{
    uint64_t first = (*(const struct cuda_state_kernel *const *)a)->last;
    uint64_t second = (*(const struct cuda_state_kernel *const *)b)->last;
    return (first > second) - (first < second);
}

static void read_kernels(struct reading *reading)
{
    const struct cuda_state_kernel *all = reading->state->kernels, *pending[CUDA_STATE_KERNELS];
    size_t count = 0;
    for (size_t i = 0; i < CUDA_STATE_KERNELS; i++)
        if (all[i].pending)
            pending[count++] = &all[i];
    qsort(pending, count, sizeof *pending, by_last_launch);
    reading->cuda->more_kernels = reading->state->kernels_lost;
    for (size_t i = 0; i < count; i++)
        add_launched(reading, pending[i] - all);
}

static int thread_of(const struct process *process, uint64_t thread_pointer)
{
    vec_each (group, &process->snapshot.threads)
        if (group->thread_pointer == thread_pointer)
            return group->thread;
    return 0;
}

static void read_waits(const struct reading *reading)
{
    const struct log_reader *reader = reading->reader;
    int64_t recently = reader->process->end_ns - POLL_PAUSE_MS * NS_PER_MS;
    for (size_t i = 0; i < CUDA_STATE_THREADS; i++) {
        const struct cuda_state_thread *thread = &reading->state->threads[i];
        bool polling =
            thread->polls >= FEWEST_POLLS && log_reader_time(reader, thread->polled_ns) > recently;
        if ((thread->busy || polling) && *thread->call.text)
            vec_add(
                reader->arena, &reading->cuda->waits,
                {.call = arena_strndup(reader->arena, thread->call.text, sizeof thread->call.text),
                 .kernel = kernel_name(reading, thread->kernel - 1),
                 .since_ns = log_reader_time(reader, thread->since_ns),
                 .polling = polling,
                 .thread = thread_of(reader->process, thread->owner)});
    }
}

void cuda_kernels_read(const struct log_reader *reader, const struct cuda_state *state)
{
    SCRATCH_ARENA(scratch);
    struct cuda_state_graph_names *names = arena_alloc(&scratch, sizeof *names);
    struct reading reading = {
        .reader = reader, .state = state, .cuda = &reader->process->cuda, .graph_names = names};
    log_read_block(reader->log, state->graph_names, names, sizeof *names);
    read_kernels(&reading);
    read_waits(&reading);
}
