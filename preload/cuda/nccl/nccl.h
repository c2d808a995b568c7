/* Watching NCCL, through the driver's stubs. */
#pragma once

#include "../driver.h"
#include "model/nccl_state.h"

#pragma GCC visibility push(hidden)

enum nccl_role {
    NCCL_ROLE_NONE,
    NCCL_ROLE_OTHER,
    NCCL_ROLE_JOIN,          /* (communicator, size, id, rank) */
    NCCL_ROLE_JOIN_SCALABLE, /* (communicator, size, rank, count, ids) */
    NCCL_ROLE_JOIN_ALL,      /* (communicators, size) */
    NCCL_ROLE_OPERATION,
    NCCL_ROLE_GROUP_START,
    NCCL_ROLE_GROUP_END,
    NCCL_ROLE_POLL,
    NCCL_ROLE_ABORT,
    NCCL_ROLE_DESTROY,
    NCCL_ROLE_FORMAT, /* the library's own call of vsnprintf */
};

struct nccl_function {
    const char *name;
    enum nccl_role role;
    int communicator; /* which argument that is, from 1; or 0 */
};

/* One copy of libnccl. */
struct nccl_library {
    const struct loaded *object;
    uintptr_t start, end; /* around its code */
    uintptr_t get_last_error, get_version;
    uintptr_t formatters[2]; /* what its imports of vsnprintf and __vsnprintf_chk would bind to */
    const char *last_error;  /* its buffer, or NULL */
    int version, preparation;
    bool sees_all_warnings, has_seen_warning;
    bool began_with_warning; /* which cannot be dated, and so may be any failure's reason */
};

struct nccl_watch {
    struct watch watch; /* only the call, its entry, its start and its result */
    const struct nccl_function *function;
    struct nccl_library *library;
    struct nccl_state *state;
    struct nccl_state_thread *thread;
    struct nccl_state_communicator *communicator; /* that it is about; may be NULL */
};

/* library.c */
const struct nccl_function *nccl_function_at(size_t slot);
/* The stub of NCCL_ROLE_FORMAT for this function, or 0. */
uintptr_t nccl_wrap_formatter(uintptr_t real);
/* NULL if the address is in none. */
struct nccl_library *nccl_library_at(uintptr_t address);

/* calls.c */
/* NULL if the log has no room. */
struct nccl_state *nccl_state_get(void);
/* A communicator was made, or an operation queued. */
void nccl_note_success(const struct nccl_watch *watch);

/* warnings.c */
void nccl_warnings_notice(struct nccl_library *library);
/* Before the library's first call. */
void nccl_warnings_prepare(struct nccl_library *library);
/* Both keep the library's latest warning, unless each is seen as it is made. */
void nccl_warnings_catch_up(const struct nccl_watch *watch);
void nccl_warnings_after_failure(const struct nccl_watch *watch);
/* After a call of NCCL_ROLE_FORMAT. */
void nccl_warnings_note(const struct driver_call *call);

/* communicators.c */
void nccl_communicators_begin(struct nccl_watch *watch);
void nccl_communicators_end(struct nccl_watch *watch);

#pragma GCC visibility pop
