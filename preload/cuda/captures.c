/* The streams that are being captured. A launch into one runs nothing: it goes into the graph. */
#include "driver.h"

enum { CAPTURES = 16, CAPTURED_STREAMS = 16 };

/* The first stream began it, and is 0 in a free place. The others joined through events. */
static struct capture {
    uintptr_t streams[CAPTURED_STREAMS];
    struct cuda_state_graph kernels;
} captures[CAPTURES];
static uint32_t in_progress, begun;

static struct capture *capture_of(uintptr_t stream)
{
    for (size_t i = 0; in_progress && stream && i < CAPTURES; i++)
        for (size_t j = 0; j < CAPTURED_STREAMS && captures[i].streams[j]; j++)
            if (captures[i].streams[j] == stream)
                return &captures[i];
    return NULL;
}

int captures_number(void)
{
    return in_progress ? (int)begun : 0;
}

RARELY_CALLED void captures_begin(uintptr_t stream)
{
    for (size_t i = 0; i < CAPTURES; i++)
        if (__sync_bool_compare_and_swap(captures[i].streams, 0, stream)) {
            __sync_fetch_and_add(&begun, 1);
            __sync_fetch_and_add(&in_progress, 1);
            return;
        }
}

RARELY_CALLED void captures_join(uintptr_t waiter, uintptr_t recorder)
{
    struct capture *capture = capture_of(waiter) ? NULL : capture_of(recorder);
    for (size_t i = 1; capture && i < CAPTURED_STREAMS; i++)
        if (__sync_bool_compare_and_swap(&capture->streams[i], 0, waiter))
            return;
    if (capture)
        capture->kernels.incomplete = true;
}

void captures_note_gap(void)
{
    for (size_t i = 0; in_progress && i < CAPTURES; i++)
        captures[i].kernels.incomplete |= captures[i].streams[0] != 0;
}

bool captures_take_launch(struct cuda_state *state, const struct cuda_state_kernel *launch)
{
    struct capture *capture = capture_of(launch->stream);
    /* A graph's name_id is a digest. */
    if (capture)
        graphs_add_kernel(state, &capture->kernels, launch->is_graph ? 0 : launch->name_id);
    return capture != NULL;
}

RARELY_CALLED void captures_end(uintptr_t stream, const uintptr_t *graph)
{
    struct capture *capture = capture_of(stream);
    if (!capture || capture->streams[0] != stream)
        return;
    if (graph)
        graphs_add_all(*graph, capture->kernels);
    capture->kernels = (struct cuda_state_graph){0};
    for (size_t i = CAPTURED_STREAMS; i--;)
        __atomic_store_n(&capture->streams[i], 0, __ATOMIC_RELEASE);
    __sync_fetch_and_sub(&in_progress, 1);
}
