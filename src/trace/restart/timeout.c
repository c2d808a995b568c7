/* poll, select, nanosleep and futex are absent, since the kernel keeps their time itself. */
#include "trace/restart/timeout.h"

#include "base/clock.h"
#include "base/text.h"

enum { LONGEST_SECONDS = 1 << 30 };

struct timed_call {
    const char *name;
    enum timeout (*shorten)(struct kernel_call *call, uint64_t *argument, int64_t *deadline_ns);
    int argument;
};

static int64_t time_left(int64_t timeout_ns, int64_t *deadline_ns)
{
    int64_t now = clock_now_ns();
    *deadline_ns = *deadline_ns ? *deadline_ns : now + timeout_ns;
    return *deadline_ns > now ? *deadline_ns - now : 0;
}

static enum timeout shorten_milliseconds(struct kernel_call *call, uint64_t *argument,
                                         int64_t *deadline_ns)
{
    (void)call;
    if ((int)*argument < 0)
        return TIMEOUT_NONE;
    *argument = (time_left((int)*argument * NS_PER_MS, deadline_ns) + NS_PER_MS - 1) / NS_PER_MS;
    return TIMEOUT_SHORTENED;
}

/* The program's own timespec may be constant, or shared. `size` is that of each member. */
static enum timeout replace_timespec(struct kernel_call *call, size_t size, uint64_t *pointer,
                                     int64_t *deadline_ns)
{
    uint64_t span[2];
    if (!*pointer)
        return TIMEOUT_NONE;
    if (!kernel_call_load(call, *pointer, size, span, 2))
        return TIMEOUT_UNKNOWN;
    if (span[0] > LONGEST_SECONDS)
        return TIMEOUT_NONE;
    int64_t left = time_left((int64_t)span[0] * NS_PER_S + (uint32_t)span[1], deadline_ns);
    uint64_t copy = kernel_call_push(call, size, (uint64_t[]){left / NS_PER_S, left % NS_PER_S}, 2);
    *pointer = copy ? copy : *pointer;
    return copy ? TIMEOUT_SHORTENED : TIMEOUT_UNKNOWN;
}

static enum timeout shorten_timespec(struct kernel_call *call, uint64_t *argument,
                                     int64_t *deadline_ns)
{
    return replace_timespec(call, kernel_call_word(call), argument, deadline_ns);
}

static enum timeout shorten_timespec64(struct kernel_call *call, uint64_t *argument,
                                       int64_t *deadline_ns)
{
    return replace_timespec(call, sizeof(int64_t), argument, deadline_ns);
}

/* The argument is a struct io_uring_getevents_arg, or an offset into a registered region. */
static enum timeout shorten_ring(struct kernel_call *call, uint64_t *argument, int64_t *deadline_ns)
{
    enum { EXTENDED = 1 << 3, ABSOLUTE = 1 << 5, REGISTERED = 1 << 6 };
    enum { TIMESPEC = 2, MEMBERS };
    uint64_t flags = call->arguments[3], members[MEMBERS];
    if (!(flags & EXTENDED) || flags & ABSOLUTE)
        return TIMEOUT_NONE;
    if (flags & REGISTERED || !kernel_call_load(call, *argument, sizeof *members, members, MEMBERS))
        return TIMEOUT_UNKNOWN;
    enum timeout timeout = shorten_timespec64(call, &members[TIMESPEC], deadline_ns);
    if (timeout != TIMEOUT_SHORTENED)
        return timeout;
    uint64_t copy = kernel_call_push(call, sizeof *members, members, MEMBERS);
    *argument = copy ? copy : *argument;
    return copy ? TIMEOUT_SHORTENED : TIMEOUT_UNKNOWN;
}

static const struct timed_call timed_calls[] = {
    {"epoll_wait", shorten_milliseconds, 3},
    {"epoll_pwait", shorten_milliseconds, 3},
    {"epoll_pwait2", shorten_timespec64, 3},
    {"rt_sigtimedwait", shorten_timespec, 2},
    {"rt_sigtimedwait_time64", shorten_timespec64, 2},
    {"semop", NULL, 0},
    {"semtimedop", shorten_timespec, 3},
    {"semtimedop_time64", shorten_timespec64, 3},
    {"io_getevents", shorten_timespec, 4},
    {"io_pgetevents", shorten_timespec, 4},
    {"io_pgetevents_time64", shorten_timespec64, 4},
    {"io_uring_enter", shorten_ring, 4},
};

static const struct timed_call *find(const struct kernel_call *call)
{
    for (size_t i = 0; i < COUNT_OF(timed_calls); i++)
        if (text_equal(call->name, timed_calls[i].name))
            return &timed_calls[i];
    return NULL;
}

bool timeout_is_argument(const struct kernel_call *call)
{
    return find(call);
}

enum timeout timeout_shorten(struct kernel_call *call, int64_t *deadline_ns)
{
    const struct timed_call *timed = find(call);
    if (!timed)
        return TIMEOUT_UNKNOWN;
    return timed->shorten ? timed->shorten(call, &call->arguments[timed->argument], deadline_ns)
                          : TIMEOUT_NONE;
}
