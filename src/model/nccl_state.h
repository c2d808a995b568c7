/* What the auditor knows of one process's NCCL calls: a block of the log, rewritten in place. */
#pragma once

#include "model/cuda_state.h"

#define NCCL_STEM "libnccl"

enum {
    NCCL_STATE_THREADS = 32,
    NCCL_STATE_COMMUNICATORS = 32,
    NCCL_STATE_FAILURES = 8,
    NCCL_STATE_WARNINGS = 32,
};

/* ncclResult_t */
enum nccl_result {
    NCCL_SUCCESS,
    NCCL_CUDA_ERROR,
    NCCL_SYSTEM_ERROR,
    NCCL_INTERNAL_ERROR,
    NCCL_INVALID_ARGUMENT,
    NCCL_INVALID_USAGE,
    NCCL_REMOTE_ERROR,
    NCCL_IN_PROGRESS,
    NCCL_TIMEOUT,
};

enum nccl_stage { NCCL_JOINING, NCCL_READY, NCCL_FAILED, NCCL_ABORTED, NCCL_DESTROYED };

/* One rank's part in a communicator. */
struct nccl_state_communicator {
    struct cuda_state_call call; /* that made it */
    uint64_t id;                 /* a digest of its ncclUniqueId, which is itself a secret */
    uint64_t handle;             /* 0 until the call has returned */
    uint64_t group_owner;        /* the thread whose ncclGroupEnd will start it, or 0 */
    int64_t time_ns;             /* 0 if the place is free */
    int64_t settled_ns;          /* when it stopped joining */
    int64_t polled_ns;           /* when it last answered "in progress" */
    int32_t rank, size, stage;
};

struct nccl_state_thread {
    uint64_t owner;
    struct cuda_state_call call;
    int64_t since_ns; /* 0 outside a call */
    int64_t group_ns; /* when its outermost group began */
    uint32_t group_depth, group_work;
};

struct nccl_state_failure {
    struct cuda_state_site site;
    int64_t since_ns; /* when the work began that failed */
    int32_t result, rank, size;
    uint32_t count, warnings_before;
    uint64_t owner;     /* the pointer of its thread */
    int64_t resumed_ns; /* of that thread's latest success */
    uint64_t successes_before, gpu_work_before;
};

struct nccl_state_warning {
    int64_t first_ns, last_ns;
    char text[400];
};

struct nccl_state {
    uint64_t library; /* an address in it */
    int32_t version, keeps_warnings, sees_all_warnings;
    uint32_t communicator_count, failure_count, warning_count;
    uint64_t successes; /* communicators made, and operations queued */
    struct cuda_state_call last_operation;
    char variables[512]; /* NAME=value, each with its NUL */
    struct nccl_state_thread threads[NCCL_STATE_THREADS];
    struct nccl_state_communicator communicators[NCCL_STATE_COMMUNICATORS];
    struct nccl_state_failure failures[NCCL_STATE_FAILURES];
    struct nccl_state_warning warnings[NCCL_STATE_WARNINGS];
};
