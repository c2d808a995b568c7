/* Why a call of NCCL failed. */
#pragma once

#include "model/evidence.h"

enum nccl_reason {
    NCCL_REASON_OTHER,
    NCCL_REASON_INTERFACE,
    NCCL_REASON_SHARED_GPU,
    NCCL_REASON_SHARED_MEMORY,
    NCCL_REASON_LOCKED_MEMORY,
    NCCL_REASON_PEER_ENDED,
    NCCL_REASON_PEER_UNREACHABLE,
};

struct nccl_case {
    const struct evidence *evidence;
    const struct process *process;
    const struct nccl_failure *failure;
    struct strings warnings;
    enum nccl_reason reason;
    const struct failed_call *refusal; /* what libc refused NCCL in /dev/shm; may be NULL */
    const struct process *peer;        /* the first of its peers to end, before it; may be NULL */
    int ranks_here;                    /* of its communicator, that see the same GPUs as it does */
};

struct nccl_case nccl_case_of(struct arena *arena, const struct evidence *evidence,
                              const struct process *process, const struct nccl_failure *failure);
/* Whether one of its warnings has this text. */
bool nccl_case_warns_of(const struct nccl_case *found, const char *text);
/* Whether NCCL_SOCKET_IFNAME is set, and fits none of the node's usable interfaces. */
bool nccl_lacks_interface(const struct nccl_use *nccl);
