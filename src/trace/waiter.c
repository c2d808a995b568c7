/* waitpid(-1) walks all tracees, while waitpid(ID) goes straight to one, from Linux 5.14. So among
 * many threads we ask those that are likely to have news. SIGCHLD names only one of several that
 * come together, so the walk is still needed, but it can be rare. */
#include "trace/waiter.h"

#include <sys/wait.h>

#include "base/clock.h"

enum { FEW_THREADS = 128, WALK_PAUSE_NS_PER_THREAD = 2000, BURST = 32 };

static pid_t ask(pid_t id, int *status)
{
    pid_t found = waitpid(id, status, __WALL | WNOHANG | WUNTRACED);
    return found > 0 ? found : 0;
}

void waiter_expect(struct waiter *waiter, pid_t id)
{
    waiter->recent[waiter->recent_count++ % COUNT_OF(waiter->recent)] = id;
}

void waiter_note_signal(struct tracer *tracer, pid_t id)
{
    struct waiter *waiter = &tracer->waiter;
    if (tracer->thread_count <= FEW_THREADS)
        return;
    for (size_t i = 0; i < COUNT_OF(waiter->recent); i++)
        vec_add(tracer->arena, &waiter->to_ask, waiter->recent[i]);
    vec_add(tracer->arena, &waiter->to_ask, id);
    if (!waiter->walk_ns)
        waiter->walk_ns = clock_now_ns() + (int64_t)tracer->thread_count * WALK_PAUSE_NS_PER_THREAD;
}

/* When all threads stop or end together, each walk would find just one. */
static void ask_all(struct tracer *tracer)
{
    EACH_TRACEE (tracee, tracer)
        EACH_THREAD (thread, &tracee->threads)
            vec_add(tracer->arena, &tracer->waiter.to_ask, thread->id);
}

static pid_t next_among_many(struct tracer *tracer, int *status)
{
    struct waiter *waiter = &tracer->waiter;
    while (waiter->to_ask.count) {
        pid_t id = waiter->to_ask.at[--waiter->to_ask.count];
        if (id > 0 && ask(id, status))
            return id;
    }
    if (waiter->walk_ns && clock_now_ns() < waiter->walk_ns)
        return 0;
    pid_t id = ask(-1, status);
    waiter->walk_ns = 0;
    waiter->found_by_walks = id ? waiter->found_by_walks + 1 : 0;
    if (id && waiter->found_by_walks % BURST == 0)
        ask_all(tracer);
    return id;
}

pid_t waiter_next(struct tracer *tracer, int *status)
{
    bool few = tracer->thread_count <= FEW_THREADS;
    if (few)
        tracer->waiter.walk_ns = 0;
    pid_t id = few ? ask(-1, status) : next_among_many(tracer, status);
    const struct thread *top = tracer_thread(tracer, tracer->top);
    if (id || !top || top->traced)
        return id;
    /* A process is reported as continued only once. A tracer that asked would rob the real parent.
     */
    id = waitpid(tracer->top, status, WNOHANG | WUNTRACED | WCONTINUED);
    return id > 0 ? id : 0;
}
