/* The worker leaves our process group, so a signal to that misses it too. */
#include "base/uninterrupted.h"

#include <errno.h>

#include "base/worker.h"

struct attempt {
    bool (*step)(const void *context);
    const void *context;
    int error;
};

static void attempt_step(struct arena *arena, void *state)
{
    (void)arena;
    struct attempt *attempt = state;
    attempt->error = attempt->step(attempt->context) ? 0 : errno ? errno : EIO;
}

bool uninterrupted_run(bool (*step)(const void *context), const void *context, int stall_s)
{
    const struct worker_part whole = {
        .what = "", .stall_ms = 1000 * stall_s, .limit_s = stall_s + WORKER_LIMIT_S};
    struct attempt attempt = {step, context, ETIMEDOUT};
    struct arena arena = {0};
    worker_run(&(struct worker){.step = attempt_step,
                                .arena = &arena,
                                .state = &attempt,
                                .state_size = sizeof attempt,
                                .whole = &whole,
                                .survives = true});
    arena_free(&arena);
    errno = attempt.error;
    return errno == 0;
}
