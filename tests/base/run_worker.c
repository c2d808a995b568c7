/* run_worker DEED...: does each deed as a part of one worker's step, and prints what came back.
 * One that starts with "!" is done outside any part. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/worker.h"

struct state {
    char **deeds;
    struct strings done;
    char *older; /* in the arena from before */
};

static void perform(struct arena *arena, const char *deed)
{
    struct arena leaked = {0};
    if (text_starts(deed, "wait"))
        pause();
    if (text_starts(deed, "crash"))
        raise(SIGKILL);
    if (text_starts(deed, "hoard"))
        for (int i = 0; i < 2 * WORKER_MEMORY_MIB; i++)
            memset(arena_alloc(&leaked, 1 << 20), 1, 1 << 20);
    if (text_starts(deed, "flood"))
        arena_alloc(arena, 1 << 30);
    if (text_starts(deed, "doze"))
        for (int i = 0; i < 60; i++)
            usleep(10000);
    while (text_starts(deed, "spin") || text_starts(deed, "hoard"))
        continue;
}

static void step(struct arena *arena, void *context)
{
    static const struct worker_part brief = {"the ", 300, 1}, roomy = {"the big ", 300, 60};
    struct state *state = context;
    *state->older = 'y';
    for (char **deed = state->deeds; *deed; deed++) {
        if (**deed == '!')
            perform(arena, *deed + 1);
        WORKER_PART (text_starts(*deed, "hoard") ? &roomy : &brief, *deed) {
            perform(arena, *deed);
            vec_add(arena, &state->done, arena_strdup(arena, *deed));
        }
    }
}

/* Twice, so that the second worker meets what the first brought back. */
int main(int argc, char **argv)
{
    static const struct worker_part whole = {"all", 300, 60};
    SCRATCH_ARENA(arena);
    struct state state = {.deeds = (char *[]){"first", NULL}};
    struct worker first = {.step = step,
                           .arena = &arena,
                           .state = &state,
                           .state_size = sizeof state,
                           .whole = &whole},
                  second = first;
    state.older = arena_strdup(&arena, "n");
    worker_run(&first);
    state.older = (char *)state.done.at[0];
    state.deeds = argv + (argc > 0);
    bool done = worker_run(&second);
    printf("%s\n", strings_join(&arena, &state.done, " "));
    vec_each (what, &second.left_out)
        puts(*what);
    return !done;
}
