/* One driver error has several causes, and one cause shows as several errors. They are told apart
 * here, once, so that at most one rule about CUDA speaks for a process. The rules word
 * the result. */
#pragma once

#include "model/cuda_error.h"
#include "model/rule.h"

enum cuda_cause {
    CAUSE_NONE,
    /* These keep any program from using the GPU. */
    CAUSE_NO_DRIVER,
    CAUSE_STUB,
    CAUSE_OLD_DRIVER,
    CAUSE_MISMATCH,
    CAUSE_NODE,
    CAUSE_NO_DEVICE,
    CAUSE_ADDRESS_SPACE,
    /* These are the program's own. */
    CAUSE_NO_IMAGE,
    CAUSE_NEW_PTX,
    CAUSE_BEFORE_MAIN,
    CAUSE_AFTER_FORK,
    CAUSE_KERNEL_FAULT,
    CAUSE_KERNEL_HANG,
    CAUSE_OTHER,
};

enum basis {
    BASIS_SEEN,      /* in the program's own calls */
    BASIS_INFERRED,  /* it failed, but could not be watched */
    BASIS_PREDICTED, /* it was not run */
    BASIS_PROBE,     /* there is no program */
};

struct cuda_case {
    struct arena *arena;
    const struct evidence *evidence;
    const struct process *process; /* NULL for the probe */
    const struct cuda_use *cuda;   /* zeroed for the probe */
    const struct probe *probe;
    const struct gpu_node *node;
    const struct driver_search *search;
    struct gpu_setting setting;
    enum basis basis;

    enum cuda_cause cause;
    bool doubtful;         /* it may well be harmless, or beside the point */
    struct cuda_call call; /* the program's or the probe's; no name if none failed */
    bool call_is_probes;
    const struct device_code *code;  /* that does not fit; may be NULL */
    const struct obstacle *obstacle; /* if the loader met the trouble first */
    const struct cuda_wait *wait;    /* may be NULL */
    struct finding *finding;
};

struct cuda_case cuda_case_of(const struct inquiry *inquiry);
/* Sets the cause, and returns whether it is one. */
bool cuda_settle(struct cuda_case *it, enum cuda_cause cause, bool doubtful);
bool cuda_lacks_driver(const struct cuda_case *it);

/* cuda_refusal.c: troubles that no failed call shows; then those that can only be suspected. */
bool cuda_find_refusal(struct cuda_case *it);
bool cuda_find_suspicion(struct cuda_case *it);

/* cuda_ending.c */
/* Whether the trouble is what ended the process, or would end it. */
bool cuda_case_is_decisive(const struct cuda_case *it);

/* cuda_cause.c */
enum cuda_cause cuda_cause_of(const struct cuda_case *it, const struct cuda_call *call);
bool cuda_driver_is_too_old(const struct cuda_case *it);
/* The limit on address space in bytes, or -1. */
int64_t cuda_address_limit(const struct cuda_case *it);
/* The first device file that keeps every GPU out of reach, or NULL. */
const struct device_file *cuda_blocking_device(const struct gpu_node *node);
