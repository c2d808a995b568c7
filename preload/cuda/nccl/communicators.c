/* Follows each rank from ncclCommInitRank until it has joined the others. Within a group that takes
 * until ncclGroupEnd; without blocking, until ncclCommGetAsyncError says so. */
#include "nccl.h"

enum { UNIQUE_ID_BYTES = 128 };

static size_t places_used(const struct nccl_state *state)
{
    return MIN(state->communicator_count, NCCL_STATE_COMMUNICATORS);
}

/* The program's pointer may be bad. Never 0 for an id that can be read. */
static uint64_t digest_of(uintptr_t id)
{
    uint64_t digest = 0;
    if (readable_bytes(id, UNIQUE_ID_BYTES) < UNIQUE_ID_BYTES)
        return 0;
    for (size_t i = 0; i < UNIQUE_ID_BYTES; i++)
        digest = (digest ^ ((const unsigned char *)id)[i]) * UINT64_C(0x100000001b3);
    return digest >> 16 | 1;
}

static struct nccl_state_communicator *free_place(struct nccl_state *state)
{
    for (size_t tried = 0;; tried++) {
        uint32_t index = __sync_fetch_and_add(&state->communicator_count, 1);
        struct nccl_state_communicator *place =
            &state->communicators[index % NCCL_STATE_COMMUNICATORS];
        if (!place->time_ns || place->stage != NCCL_JOINING || tried == NCCL_STATE_COMMUNICATORS)
            return place;
    }
}

static void add(struct nccl_watch *watch, int rank, uintptr_t id)
{
    watch->communicator = free_place(watch->state);
    *watch->communicator =
        (struct nccl_state_communicator){.call = watch->watch.entry->name,
                                         .id = id ? digest_of(id) : 0,
                                         .time_ns = watch->watch.start_ns,
                                         .rank = rank,
                                         .size = (int32_t)watch_argument(&watch->watch, 1)};
}

/* NCCL may give a new communicator the address of one that is gone. */
static struct nccl_state_communicator *find(struct nccl_state *state, uintptr_t handle)
{
    struct nccl_state_communicator *latest = NULL;
    for (size_t i = 0; handle && i < places_used(state); i++)
        if (state->communicators[i].handle == handle &&
            (!latest || state->communicators[i].time_ns > latest->time_ns))
            latest = &state->communicators[i];
    return latest;
}

void nccl_communicators_begin(struct nccl_watch *watch)
{
    const struct driver_call *call = watch->watch.call;
    enum nccl_role role = watch->function->role;
    if (role == NCCL_ROLE_JOIN)
        add(watch, (int)driver_call_argument_after_struct(call, 3), driver_call_struct(call, 2));
    else if (role == NCCL_ROLE_JOIN_SCALABLE)
        add(watch, (int)driver_call_argument(call, 2), driver_call_argument(call, 4));
    else if (role == NCCL_ROLE_JOIN_ALL)
        add(watch, -1, 0);
    else if (watch->function->communicator)
        watch->communicator =
            find(watch->state, driver_call_argument(call, watch->function->communicator - 1));
    if (role == NCCL_ROLE_ABORT && watch->communicator && watch->communicator->stage != NCCL_FAILED)
        watch->communicator->stage = NCCL_ABORTED;
}

static void settle(struct nccl_watch *watch, struct nccl_state_communicator *communicator)
{
    int result = watch->watch.result;
    communicator->group_owner = 0;
    if (communicator->stage != NCCL_JOINING)
        return;
    if (result == NCCL_IN_PROGRESS) {
        if (watch->function->role == NCCL_ROLE_POLL)
            communicator->polled_ns = watch->watch.start_ns;
        return;
    }
    communicator->stage = result ? NCCL_FAILED : NCCL_READY;
    communicator->settled_ns = log_now_ns();
    if (!result)
        nccl_note_success(watch);
}

static void end_join(struct nccl_watch *watch)
{
    struct nccl_state_communicator *communicator = watch->communicator;
    int result = watch->watch.result;
    bool has_begun = !result || result == NCCL_IN_PROGRESS;
    uintptr_t answer = watch_argument(&watch->watch, 0);
    if (readable_bytes(answer, sizeof answer) == sizeof answer)
        communicator->handle = *(const uintptr_t *)answer;
    if (has_begun && watch->thread->group_depth)
        communicator->group_owner = watch->thread->owner;
    else
        settle(watch, communicator);
}

static void end_group(struct nccl_watch *watch)
{
    for (size_t i = 0; i < places_used(watch->state); i++) {
        struct nccl_state_communicator *member = &watch->state->communicators[i];
        if (member->group_owner != watch->thread->owner)
            continue;
        watch->communicator = watch->communicator ? watch->communicator : member;
        settle(watch, member);
    }
}

void nccl_communicators_end(struct nccl_watch *watch)
{
    struct nccl_state_communicator *communicator = watch->communicator;
    switch (watch->function->role) {
    case NCCL_ROLE_JOIN:
    case NCCL_ROLE_JOIN_SCALABLE:
    case NCCL_ROLE_JOIN_ALL:
        return end_join(watch);
    case NCCL_ROLE_GROUP_END:
        if (!watch->thread->group_depth)
            end_group(watch);
        return;
    case NCCL_ROLE_POLL:
    case NCCL_ROLE_OPERATION:
        if (communicator && !communicator->group_owner && !watch->thread->group_depth)
            settle(watch, communicator);
        return;
    case NCCL_ROLE_DESTROY:
        if (communicator && communicator->stage <= NCCL_READY)
            communicator->stage = NCCL_DESTROYED;
        return;
    default:
        return;
    }
}
