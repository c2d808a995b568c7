/* What a process did with NCCL. Times count from the start of the run. */
#pragma once

#include <stdbool.h>

#include "model/frame.h"
#include "model/nccl_state.h"

/* The reason, and the end of the key, of a failure that only follows from another rank's end. */
#define NCCL_PEER_ENDED "peer-ended"

/* One rank's part in a communicator. */
struct nccl_communicator {
    const char *call; /* that made it */
    uint64_t id;      /* equal for equal ncclUniqueIds; 0 if it has none */
    int rank, size;   /* ncclCommInitAll makes all ranks at once, which is rank -1 */
    enum nccl_stage stage;
    int64_t time_ns;
    bool awaited; /* at the end, a thread was in a call that waits for it to join, or polling */
};

struct nccl_failure {
    const char *call;
    int result;
    int rank, size;            /* -1 and 0 if its communicator is not known */
    int64_t since_ns, time_ns; /* when the work began, and when the call told of its failure */
    int64_t count;
    int64_t successes_after; /* communicators made, and operations queued */
    int64_t resumed_ns;      /* when the latest of them on its own thread began, or 0 */
    int64_t gpu_work_after;  /* launches, allocations and module loads */
    struct frames backtrace;
    const struct cuda_state_stack *stack; /* for the collector. Never saved. */
};

/* What NCCL_DEBUG=WARN would have printed. Equal ones are one entry. */
struct nccl_warning {
    const char *text;
    int64_t first_ns, last_ns;
};

struct nccl_use {
    const char *library; /* NULL if no call was seen */
    int version;         /* as ncclGetVersion gives it, or 0 */
    bool keeps_warnings; /* it has ncclGetLastError */
    bool sees_all_warnings;
    struct VEC(struct nccl_communicator) communicators; /* these three: the latest few, by time */
    struct VEC(struct nccl_failure) failures;
    struct VEC(struct nccl_warning) warnings;
    const char *last_operation;
    struct strings variables; /* that choose the network, as NCCL met them */

    /* Filled in afterwards, if it failed or never joined. */
    bool interface_set_within; /* NCCL_SOCKET_IFNAME is not what the process started with */
    bool interfaces_listed;
    struct strings interfaces, idle_interfaces; /* the node's: running with an address, and not */
};

/* "ncclInvalidUsage"; NULL for a result of a later release. */
const char *nccl_result_name(int result);
/* The start of what ncclGetErrorString gives; likewise. */
const char *nccl_result_text(int result);
/* "2.28.9" */
const char *nccl_version_words(struct arena *arena, int version);
/* ncclCommInitRank or its kin. */
bool nccl_call_joins(const char *call);
/* The communicator for whose other ranks it was waiting at the end; or NULL. */
const struct nccl_communicator *nccl_awaited(const struct nccl_use *nccl);
/* Whether they have a communicator in common. */
bool nccl_are_peers(const struct nccl_use *one, const struct nccl_use *other);
/* Whether NCCL would take this interface under that value of NCCL_SOCKET_IFNAME. */
bool nccl_interface_matches(const char *interface, const char *value);
