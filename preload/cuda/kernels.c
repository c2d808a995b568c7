/* Which kernels may still be running. This is on the path of every launch, so it takes no lock:
 * threads that race can only miscount. */
#include "driver.h"

enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2, STREAM_ARGUMENT = 8, EVENTS = 64 };

/* How far a stream had got when an event was recorded in it. */
static struct event {
    uintptr_t handle, stream, context;
    uint64_t launches;
    bool in_capture;
} events[EVENTS];

uintptr_t kernels_stream(const struct watch *watch, uintptr_t handle)
{
    if (handle == STREAM_PER_THREAD || (!handle && watch->entry->per_thread))
        return thread_pointer();
    return handle ? handle : STREAM_LEGACY;
}

/* An update may give a graph other kernels under the same handle. */
static uint64_t digest_of(const struct cuda_state_graph *graph)
{
    uint64_t digest = graph->incomplete;
    for (size_t i = 0; i < CUDA_STATE_GRAPH_KERNELS && graph->names[i]; i++)
        digest += hash_of(graph->names[i]) << 1;
    return digest;
}

static struct cuda_state_kernel launch_of(const struct watch *watch)
{
    const struct launch_config *config = (const void *)watch_argument(watch, 0);
    struct cuda_state_kernel launch = {.handle = watch_argument(watch, 0),
                                       .context = watch->thread->context};
    if (watch->entry->role == ROLE_LAUNCH_CONFIG) {
        launch.handle = watch_argument(watch, 1);
        launch.stream = config ? config->stream : 0;
    } else {
        launch.stream =
            watch_argument(watch, watch->entry->role == ROLE_LAUNCH ? STREAM_ARGUMENT : 1);
    }
    launch.stream = kernels_stream(watch, launch.stream);
    launch.is_graph = watch->entry->role == ROLE_LAUNCH_GRAPH;
    launch.name_id = launch.is_graph ? digest_of(graphs_kernels(launch.handle))
                                     : handles_find(launch.handle).name_id;
    return launch;
}

static bool is_same(const struct cuda_state_kernel *a, const struct cuda_state_kernel *b)
{
    return a->handle == b->handle && a->name_id == b->name_id && a->stream == b->stream &&
           a->context == b->context;
}

static bool is_less_wanted(const struct cuda_state_kernel *a, const struct cuda_state_kernel *b)
{
    return !a->pending != !b->pending ? !a->pending : a->last < b->last;
}

static struct cuda_state_kernel *place_of(const struct watch *watch,
                                          const struct cuda_state_kernel *launch)
{
    struct cuda_state *state = watch->state;
    struct cuda_state_kernel *spare = state->kernels;
    for (size_t i = 0; i < CUDA_STATE_KERNELS; i++) {
        if (is_same(&state->kernels[i], launch))
            return &state->kernels[i];
        if (is_less_wanted(&state->kernels[i], spare))
            spare = &state->kernels[i];
    }
    state->kernels_lost |= spare->pending > 0;
    *spare = *launch;
    spare->last = state->launches + 1;
    union cuda_state_launched *launched = &state->launched[spare - state->kernels];
    if (launch->is_graph)
        launched->graph = *graphs_kernels(launch->handle);
    else
        handles_copy_name(launch->name_id, &launched->name);
    return spare;
}

void kernels_before_launch(struct watch *watch)
{
    struct cuda_state_kernel launch = launch_of(watch);
    watch->kernel = place_of(watch, &launch);
    watch->thread->kernel = watch->kernel - watch->state->kernels + 1;
}

void kernels_launched(const struct watch *watch)
{
    watch->kernel->last = __atomic_add_fetch(&watch->state->launches, 1, __ATOMIC_RELAXED);
    watch->kernel->pending += !captures_take_launch(watch->state, watch->kernel);
}

/* With anything else in flight, the fault is older than this launch. */
void kernels_graph_faulted(const struct watch *watch)
{
    for (size_t i = 0; i < CUDA_STATE_KERNELS; i++)
        if (watch->state->kernels[i].pending)
            return;
    watch->kernel->pending = 1;
}

void kernels_note_event(const struct watch *watch)
{
    uintptr_t handle = watch_argument(watch, 0);
    events[hash_of(handle) % EVENTS] =
        (struct event){handle, kernels_stream(watch, watch_argument(watch, 1)),
                       watch->thread->context, watch->launches_before, captures_number() > 0};
}

void kernels_await_event(const struct watch *watch)
{
    uintptr_t handle = watch_argument(watch, 1);
    const struct event *event = &events[hash_of(handle) % EVENTS];
    if (!captures_number())
        return;
    if (event->handle != handle)
        captures_note_gap();
    else if (event->in_capture)
        captures_join(kernels_stream(watch, watch_argument(watch, 0)), event->stream);
}

/* What a successful wait shows to have ended. A stream of 0 stands for them all. */
static struct event reach_of(const struct watch *watch)
{
    uintptr_t first = watch_argument(watch, 0);
    struct event reach = {.context = watch->thread->context, .launches = watch->launches_before};
    if (watch->entry->role == ROLE_SYNC_EVENT) {
        reach = events[hash_of(first) % EVENTS];
        reach.launches = reach.handle == first ? reach.launches : 0;
    } else if (watch->entry->role != ROLE_SYNC_CONTEXT) {
        reach.stream = kernels_stream(watch, watch->entry->role == ROLE_SYNC_STREAM ? first : 0);
    }
    return reach;
}

static bool is_within(const struct cuda_state_kernel *kernel, const struct event *reach)
{
    bool other_context = kernel->context && reach->context && kernel->context != reach->context;
    if (kernel->last > reach->launches || (reach->stream && kernel->stream != reach->stream))
        return false;
    return !other_context || reach->stream > STREAM_LEGACY;
}

/* Places fill from the front, and a used one has a stream. Frameworks poll an event after each
 * operation, so the unused ones are not read. */
void kernels_synchronised(const struct watch *watch)
{
    struct cuda_state *state = watch->state;
    struct event reach = reach_of(watch);
    uint64_t left = 0;
    for (size_t i = 0; i < CUDA_STATE_KERNELS && state->kernels[i].stream; i++) {
        if (state->kernels[i].pending && is_within(&state->kernels[i], &reach))
            state->kernels[i].pending = 0;
        left |= state->kernels[i].pending;
    }
    state->kernels_lost &= left != 0;
    state->synchronisations++;
}
