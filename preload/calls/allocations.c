/* Learns of failed allocations from errno, since malloc and mmap must be left as they are. If a
 * thread comes to a watched function with ENOMEM that none of them has set, it has been refused
 * memory since it was last here. The supervisor takes the same look when the process ends. */
#include <errno.h>

#include "calls.h"

struct wire_allocations allocations;
int *(*real_errno_location)(void);

/* Most processes never see ENOMEM, and then need not look at the table. */
static bool has_been_refused;

/* It lies as far from the thread pointer in every thread. Until libc is relocated, that is 0. */
static RARELY_CALLED void find_errno(void)
{
    if (real_errno_location)
        allocations.errno_offset = (int64_t)((uintptr_t)real_errno_location() - thread_pointer());
}

static inline int *own_errno(void)
{
    if (!allocations.errno_offset)
        find_errno();
    return (int *)(thread_pointer() + allocations.errno_offset);
}

int hooks_errno(void)
{
    return *own_errno();
}

/* It writes only at a change, so that threads do not fight over the cache line. */
static RARELY_CALLED void follow_errno(bool is_refused, bool is_explained)
{
    uint64_t *place = &allocations.explained[hash_of(thread_pointer()) % WIRE_ALLOCATING_THREADS];
    if (is_refused == (*place == thread_pointer()))
        return;
    has_been_refused = true;
    *place = is_refused ? thread_pointer() : 0;
    if (is_refused && !is_explained && calls_are_watched)
        failed_calls_note(&(struct event){"malloc", 0, OPERATION_ALLOCATE, .error = ENOMEM});
}

static inline int *check_errno(bool is_explained)
{
    int *error = own_errno();
    if (*error == ENOMEM || has_been_refused)
        follow_errno(*error == ENOMEM, is_explained);
    return error;
}

void allocations_before_call(void)
{
    check_errno(false);
}

void allocations_after_call(void)
{
    check_errno(true);
}

/* Python clears errno before it writes, and Fortran looks for a translation of the message. */
ON_EVERY_CALL void *instead___errno_location(void)
{
    return check_errno(false);
}

/* It makes calls of its own, which change errno before anything is written. */
void before_perror(struct call *call)
{
    (void)call;
    allocations_before_call();
}

/* These two say ENOMEM of an address that is not mapped, which unwinders ask about. */
WRAP_WITH(mincore, call_on(call))
WRAP_WITH(msync, call_on(call))
