/* All of the memory is written before any is read, so that the caches cannot answer for it. */
#include "memory.h"

#include <sys/param.h>

#include "../wire.h"

enum {
    LARGEST_CHUNK = 1 << 30, /* a launch stays far below a display's watchdog */
    SMALLEST_CHUNK = 2 << 20,
    LEFT_TO_DRIVER = 64 << 20,
    CHUNK_LIMIT = 4096,
    CACHE_SIZES = 4, /* that a buffer must span to be read from memory */
    TIMED_READS = 10,
};

struct chunks {
    size_t count, bytes;
    struct buffer at[CHUNK_LIMIT]; /* the largest first */
};

/* A refusal is no fault: the memory may be fragmented, or the address space limited. */
static bool allocate(struct driver *driver, size_t wanted, struct chunks *chunks)
{
    for (size_t size = LARGEST_CHUNK; size >= SMALLEST_CHUNK && chunks->count < CHUNK_LIMIT;) {
        uintptr_t address = 0;
        bool fits = size <= wanted - chunks->bytes;
        if (fits && DRIVER_CALL(driver, cuMemAlloc, &address, size)) {
            chunks->at[chunks->count++] = (struct buffer){address, size};
            chunks->bytes += size;
        } else if (!fits || driver->result == DRIVER_OUT_OF_MEMORY) {
            size /= 2;
        } else {
            return false;
        }
    }
    return true;
}

static bool release(struct driver *driver, const struct chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++)
        if (!DRIVER_CALL(driver, cuMemFree, chunks->at[i].address))
            return false;
    return true;
}

static uint64_t first_word(struct buffer chunk)
{
    return chunk.address / sizeof(uint64_t);
}

static bool sweep(struct pattern *pattern, const struct chunks *chunks, uint64_t flip,
                  double *wrong_words)
{
    for (size_t i = 0; i < chunks->count; i++)
        if (!pattern_fill(pattern, chunks->at[i], first_word(chunks->at[i]), flip))
            return false;
    for (size_t i = 0; i < chunks->count; i++)
        if (!pattern_check(pattern, chunks->at[i], first_word(chunks->at[i]), flip))
            return false;
    return pattern_count_wrong(pattern, wrong_words);
}

static bool time_reads(struct subject *gpu, struct buffer chunk, uint64_t flip)
{
    struct pattern *pattern = &gpu->pattern;
    double rate = 0, known_already = 0;
    if (!chunk.bytes || chunk.bytes / CACHE_SIZES < (size_t)gpu->device.l2_bytes)
        return true;
    for (int i = 0; i < TIMED_READS; i++)
        if (!timer_start(&pattern->timer) ||
            !pattern_check(pattern, chunk, first_word(chunk), flip) ||
            !timer_stop(&pattern->timer) || !timer_keep_best(&pattern->timer, chunk.bytes, &rate))
            return false;
    if (subject_is_alone(gpu))
        subject_send(gpu, READING_MEMORY_RATE, rate);
    return pattern_count_wrong(pattern, &known_already);
}

/* The second sweep inverts the first, so that every bit has held both values. */
bool memory_test(struct subject *gpu)
{
    struct chunks chunks = {0};
    size_t free_bytes = 0, total = 0;
    double wrong_words = 0;
    begin_step(gpu->device.ordinal, "memory");
    if (!DRIVER_CALL(gpu->driver, cuMemGetInfo, &free_bytes, &total) ||
        !allocate(gpu->driver, free_bytes - MIN(free_bytes / 8, LEFT_TO_DRIVER), &chunks) ||
        !sweep(&gpu->pattern, &chunks, 0, &wrong_words) ||
        !sweep(&gpu->pattern, &chunks, UINT64_MAX, &wrong_words))
        return false;
    subject_note_own_memory(gpu);
    subject_send(gpu, READING_FREE_BYTES, (double)free_bytes);
    subject_send(gpu, READING_FILLED_BYTES, (double)chunks.bytes);
    subject_send(gpu, READING_MEMORY_WRONG, wrong_words);
    return time_reads(gpu, chunks.at[0], UINT64_MAX) && release(gpu->driver, &chunks);
}
