/* What happens around each driver call. Results are read only after a success, and nothing here
 * touches errno or a vector register. */
#include "driver.h"

enum { PER_THREAD_STREAM_FLAG = 2, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

static bool is_setup(enum role role)
{
    return role == ROLE_INIT || role == ROLE_RETAIN_CONTEXT || role == ROLE_CREATE_CONTEXT;
}

/* Loading is lazy, so a module's code is loaded when its kernel is asked for. */
static bool is_acquisition(enum role role)
{
    return (role >= ROLE_ALLOCATE && role <= ROLE_ALLOCATE_PITCH) || role == ROLE_LOAD ||
           role == ROLE_LOAD_FILE || role == ROLE_GET_KERNEL;
}

static RARELY_CALLED void wrap_lookup(const struct watch *watch)
{
    const char *name = (const char *)watch_argument(watch, 0);
    uintptr_t *function = (uintptr_t *)watch_argument(watch, 1);
    if (name && function && *function && entries_wants(name, false))
        *function =
            entries_wrap(*function, name, watch_argument(watch, 3) & PER_THREAD_STREAM_FLAG);
}

static void note_attribute(const struct watch *watch, int value)
{
    unsigned which = watch_argument(watch, 1), gpu = watch_argument(watch, 2);
    if ((which == ATTRIBUTE_MAJOR || which == ATTRIBUTE_MINOR) && gpu < CUDA_STATE_GPUS)
        watch->state->capabilities[gpu][which - ATTRIBUTE_MAJOR] = value + 1;
}

/* For the calls that give their answer through their first argument. */
static void note_answer(const struct watch *watch, const void *answer)
{
    uintptr_t second = watch_argument(watch, 1);
    switch (watch->entry->role) {
    case ROLE_VERSION:
        watch->state->driver_version = *(const int *)answer;
        return;
    case ROLE_COUNT:
        watch->state->gpu_count = *(const int *)answer;
        watch->state->counted = true;
        return;
    case ROLE_ATTRIBUTE:
        return note_attribute(watch, *(const int *)answer);
    case ROLE_RETAIN_CONTEXT:
        if ((unsigned)second < CUDA_STATE_GPUS)
            watch->state->primary_contexts[(unsigned)second] = *(const uintptr_t *)answer;
        return;
    case ROLE_CREATE_CONTEXT:
        watch->thread->context = *(const uintptr_t *)answer;
        return;
    case ROLE_LOAD:
        return handles_note(*(const uintptr_t *)answer, second, NULL);
    case ROLE_LOAD_FILE:
        return handles_note(*(const uintptr_t *)answer, 0, (const char *)second);
    case ROLE_GET_KERNEL:
        return handles_note(*(const uintptr_t *)answer, handles_find(second).image,
                            (const char *)watch_argument(watch, 2));
    case ROLE_ALIAS:
        return handles_alias(*(const uintptr_t *)answer, second);
    default:
        return;
    }
}

static void note_success(const struct watch *watch)
{
    uintptr_t first = watch_argument(watch, 0);
    if (watch->entry->has_failed || watch->entry->role == ROLE_INIT)
        failures_note_recovery(watch);
    if (is_acquisition(watch->entry->role))
        __sync_fetch_and_add(&watch->state->acquisitions, 1);
    if (watch->kernel)
        return kernels_launched(watch);
    switch (watch->entry->role) {
    case ROLE_SET_CONTEXT:
    case ROLE_LEAVE_CONTEXT:
        watch->thread->context = watch->entry->role == ROLE_SET_CONTEXT ? first : 0;
        return;
    case ROLE_GET_VARIABLE:
        __sync_bool_compare_and_swap(&watch->state->first_variable_ns, 0, watch->start_ns);
        return;
    case ROLE_ALLOCATE_DEVICE:
    case ROLE_ALLOCATE_PITCH:
    case ROLE_MAP:
        return memory_allocated(watch);
    case ROLE_MEMORY_INFO:
        return memory_note_answer(watch);
    case ROLE_BEGIN_CAPTURE:
        return captures_begin(kernels_stream(watch, first));
    case ROLE_COPY_GRAPH:
    case ROLE_UPDATE_GRAPH:
    case ROLE_ADD_KERNEL_NODE:
    case ROLE_SET_KERNEL_NODE:
    case ROLE_ADD_CHILD_GRAPH:
    case ROLE_ADD_NODE:
        return graphs_note(watch);
    case ROLE_RECORD_EVENT:
        return kernels_note_event(watch);
    case ROLE_AWAIT_EVENT:
        return kernels_await_event(watch);
    case ROLE_SYNC_CONTEXT:
    case ROLE_SYNC_STREAM:
    case ROLE_SYNC_EVENT:
    case ROLE_COPY_BACK:
        return kernels_synchronised(watch);
    default:
        if (first)
            note_answer(watch, (const void *)first);
    }
}

static void begin(struct watch *watch)
{
    struct cuda_state_thread *thread = watch->thread;
    enum role role = watch->entry->role;
    watch->launches_before = watch->state->launches;
    watch->start_ns = watch->entry->is_timed ? log_now_ns() : 0;
    /* The quick calls that the runtime makes between two polls do not end the wait. */
    if (role != ROLE_SYNC_STREAM && role != ROLE_SYNC_EVENT && !role_is_query(role))
        thread->polls = 0;
    if (!thread->polls || !role_is_query(role))
        thread->call = watch->entry->name;
    if (!thread->polls)
        thread->since_ns = watch->start_ns;
    thread->kernel = 0;
    thread->busy = true;
    if (role_is_launch(role))
        kernels_before_launch(watch);
    else if (role == ROLE_FREE || role == ROLE_UNMAP || role == ROLE_END_CONTEXT)
        memory_before_release(watch);
    else if (role == ROLE_DESTROY_GRAPH)
        graphs_before_destroy(watch_argument(watch, 0));
}

static void end(struct watch *watch)
{
    struct cuda_state_thread *thread = watch->thread;
    thread->busy = false;
    if (watch->result == CUDA_NOT_READY) {
        thread->polled_ns = log_now_ns();
        if (!thread->polls++)
            thread->since_ns = thread->polled_ns;
    } else if (!role_is_query(watch->entry->role)) {
        thread->polls = 0;
    }
    if (is_setup(watch->entry->role))
        cuda_state_note_setup(watch);
    if (watch->result)
        failures_note(watch);
    else
        note_success(watch);
    /* A capture is over even if it has failed. */
    if (watch->entry->role == ROLE_END_CAPTURE)
        captures_end(kernels_stream(watch, watch_argument(watch, 0)),
                     watch->result ? NULL : (const uintptr_t *)watch_argument(watch, 1));
    /* Under CUDA_LAUNCH_BLOCKING a graph's launch reports the fault of its own kernels. */
    if (watch->entry->role == ROLE_LAUNCH_GRAPH && cuda_error_is_kernel_fault(watch->result))
        kernels_graph_faulted(watch);
}

static RARELY_CALLED void note_getter(const struct driver_call *call, struct entry *entry,
                                      int result)
{
    struct watch watch = {
        .call = call, .entry = entry, .state = cuda_state_get(), .result = result};
    if (result)
        failures_note(&watch);
    else if (watch.state)
        failures_note_recovery(&watch);
}

static uintptr_t watch_getter(const struct driver_call *call, struct entry *entry)
{
    uintptr_t result = driver_call_on(call, entry->real);
    if ((int)result || entry->has_failed)
        note_getter(call, entry, (int)result);
    return result;
}

static ON_EVERY_CALL __attribute__((noinline)) uintptr_t
watch_in_full(const struct driver_call *call, struct entry *entry)
{
    /* With a member left out, GCC clears the whole with a string instruction, which is slow. */
    struct watch watch = {
        call, entry, entry->role == ROLE_INIT ? cuda_state_get_checked() : cuda_state_get(),
        NULL, NULL,  0,
        0,    0};
    if (entry->role == ROLE_RUNTIME_LOG) {
        runtime_log_note(&watch);
        return driver_call_on(call, entry->real);
    }
    if (watch.state) {
        watch.thread = cuda_state_own_thread(watch.state);
        begin(&watch);
    }
    uintptr_t result = driver_call_on(call, entry->real);
    watch.result = (int)result;
    if (entry->role == ROLE_LOOKUP && !watch.result)
        wrap_lookup(&watch);
    if (entry->role == ROLE_EXPORT_TABLE && !watch.result)
        runtime_log_intercept(&watch);
    if (watch.state)
        end(&watch);
    return result;
}

ON_EVERY_CALL uintptr_t driver_watch(const struct driver_call *call)
{
    struct entry *entry = entries_at(call->slot);
    if (entry->role == ROLE_GETTER)
        return watch_getter(call, entry);
    return entry->role == ROLE_NCCL ? nccl_watch_call(call, entry) : watch_in_full(call, entry);
}
