/* What happens around each call of NCCL. Its state is apart from the driver's, whose calls nest
 * within these on the same thread. */
#include "nccl.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));

struct nccl_state *nccl_state_get(void)
{
    return own_block(WIRE_NCCL_STATE, sizeof(struct nccl_state));
}

/* Places are never given back, so a late thread takes that of one which is not at work. */
static struct nccl_state_thread *own_thread(struct nccl_state *state)
{
    uintptr_t self = thread_pointer();
    struct nccl_state_thread *choice = NULL;
    for (size_t tried = 0, start = hash_of(self); tried < NCCL_STATE_THREADS; tried++) {
        struct nccl_state_thread *thread = &state->threads[(start + tried) % NCCL_STATE_THREADS];
        if (thread->owner == self ||
            (!thread->owner && __sync_bool_compare_and_swap(&thread->owner, 0, self)))
            return thread;
        if (!choice || choice->since_ns || choice->group_depth)
            choice = thread;
    }
    *choice = (struct nccl_state_thread){.owner = self};
    return choice;
}

/* By now they include what the program has set, and what NCCL has read from nccl.conf. */
static void note_variables(struct nccl_state *state)
{
    static const char *const names[] = {"NCCL_SOCKET_IFNAME", "NCCL_SOCKET_FAMILY", "NCCL_COMM_ID",
                                        NULL};
    cuda_state_copy_variables(state->variables, sizeof state->variables, names);
}

static void begin(struct nccl_watch *watch)
{
    struct nccl_state *state = watch->state;
    struct nccl_state_thread *thread = watch->thread = own_thread(state);
    if (!state->library) {
        state->library = watch->watch.entry->real;
        state->version = watch->library->version;
        state->keeps_warnings = watch->library->get_last_error != 0;
        state->sees_all_warnings = watch->library->sees_all_warnings;
    }
    if (watch->function->role != NCCL_ROLE_POLL)
        nccl_warnings_catch_up(watch);
    thread->call = watch->watch.entry->name;
    thread->since_ns = watch->watch.start_ns = log_now_ns();
    nccl_communicators_begin(watch);
    if (watch->communicator && watch->communicator->time_ns == watch->watch.start_ns)
        note_variables(state);
}

/* Without blocking, the work that fails was begun by an earlier call. */
static int64_t start_of_work(const struct nccl_watch *watch)
{
    const struct nccl_state_communicator *communicator = watch->communicator;
    enum nccl_role role = watch->function->role;
    if (communicator && communicator->stage == NCCL_FAILED && role != NCCL_ROLE_GROUP_END)
        return communicator->time_ns;
    if (role == NCCL_ROLE_POLL)
        return communicator ? communicator->settled_ns : 0;
    return role == NCCL_ROLE_GROUP_END && watch->thread->group_ns ? watch->thread->group_ns
                                                                  : watch->watch.start_ns;
}

static bool repeats(const struct nccl_watch *watch, const struct nccl_state_failure *failure)
{
    const char *rest = text_after(failure->site.call.text, watch->watch.entry->name.text);
    return rest && !*rest && failure->result == watch->watch.result &&
           failure->successes_before == watch->state->successes &&
           failure->warnings_before == watch->state->warning_count;
}

static RARELY_CALLED void note_failure(struct nccl_watch *watch)
{
    struct nccl_state *state = watch->state;
    const struct cuda_state *cuda = own_block_if_taken(WIRE_CUDA_STATE);
    uint64_t gpu_work = cuda ? cuda->launches + cuda->acquisitions : 0;
    nccl_warnings_after_failure(watch);
    for (size_t i = 0; i < MIN(state->failure_count, NCCL_STATE_FAILURES); i++)
        if (repeats(watch, &state->failures[i])) {
            state->failures[i].count++;
            /* What a vain retry allocates does not show that the program went on. */
            state->failures[i].gpu_work_before = gpu_work;
            return;
        }
    struct nccl_state_failure *failure =
        &state->failures[__sync_fetch_and_add(&state->failure_count, 1) % NCCL_STATE_FAILURES];
    cuda_state_note_site(&failure->site, &watch->watch, true);
    failure->since_ns = start_of_work(watch);
    failure->result = watch->watch.result;
    failure->rank = watch->communicator ? watch->communicator->rank : -1;
    failure->size = watch->communicator ? watch->communicator->size : 0;
    failure->successes_before = state->successes;
    failure->warnings_before = state->warning_count;
    failure->gpu_work_before = gpu_work;
    failure->owner = watch->thread->owner;
    failure->resumed_ns = 0;
    failure->count = 1;
    note_variables(state);
}

void nccl_note_success(const struct nccl_watch *watch)
{
    struct nccl_state *state = watch->state;
    state->successes++;
    for (size_t i = 0; i < MIN(state->failure_count, NCCL_STATE_FAILURES); i++)
        if (state->failures[i].owner == watch->thread->owner)
            state->failures[i].resumed_ns = watch->watch.start_ns;
}

/* What is asked for within a group is done at its end. */
static void count_work(const struct nccl_watch *watch, bool has_failed)
{
    struct nccl_state_thread *thread = watch->thread;
    enum nccl_role role = watch->function->role;
    if (role == NCCL_ROLE_GROUP_START && !has_failed && !thread->group_depth++)
        thread->group_ns = watch->watch.start_ns;
    if (role == NCCL_ROLE_GROUP_END && thread->group_depth)
        thread->group_depth--;
    if (role == NCCL_ROLE_OPERATION && !has_failed) {
        watch->state->last_operation = watch->watch.entry->name;
        thread->group_work++;
    }
    if (thread->group_work && !thread->group_depth) {
        if (!has_failed)
            nccl_note_success(watch);
        thread->group_work = 0;
    }
}

static void end(struct nccl_watch *watch)
{
    int *result = &watch->watch.result;
    if (watch->function->role == NCCL_ROLE_POLL && !*result)
        *result = *(const int *)watch_argument(&watch->watch, 1);
    bool has_failed = *result && *result != NCCL_IN_PROGRESS;
    watch->thread->since_ns = 0;
    count_work(watch, has_failed);
    nccl_communicators_end(watch);
    /* ncclCommAbort makes the calls of other threads fail, as the program meant it to. */
    if (has_failed && !(watch->communicator && watch->communicator->stage == NCCL_ABORTED))
        note_failure(watch);
}

/* NCCL calls its own entry points too, or jumps to them. */
static bool is_programs(const struct driver_call *call)
{
    return !nccl_library_at(call->caller) &&
           (call->caller < (uintptr_t)__ehdr_start || call->caller >= (uintptr_t)_DYNAMIC);
}

/* Inlined, it would slow every driver call. */
__attribute__((noinline)) uintptr_t nccl_watch_call(const struct driver_call *call,
                                                    struct entry *entry)
{
    struct nccl_watch watch = {.watch = {.call = call, .entry = entry},
                               .function = nccl_function_at(call->slot),
                               .library = nccl_library_at(entry->real)};
    if (watch.library && is_programs(call)) {
        nccl_warnings_prepare(watch.library);
        if (!watch.function->communicator && watch.function->role < NCCL_ROLE_OPERATION)
            own_blocks_check_fork();
        watch.state = nccl_state_get();
    }
    if (watch.state)
        begin(&watch);
    uintptr_t result = driver_call_on(call, entry->real);
    watch.watch.result = (int)result;
    if (watch.state)
        end(&watch);
    else if (watch.function->role == NCCL_ROLE_FORMAT)
        nccl_warnings_note(call);
    return result;
}
