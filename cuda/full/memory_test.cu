/* Writes and verifies a pattern of 64-bit words, and compares two buffers. Each thread moves 16
 * bytes at a time, since the rate of check_pattern is taken for the memory's bandwidth. */
#include "../builtins.h"
#include "memory_test.h"

typedef unsigned long long word;

struct __attribute__((aligned(16))) word_pair {
    word low, high;
};

enum { LOADS_IN_FLIGHT = 4 };

static __device__ inline word first_pair()
{
    return (word)BLOCK_INDEX * PATTERN_THREADS + THREAD_INDEX;
}

static __device__ inline word stride()
{
    return (word)BLOCK_COUNT * PATTERN_THREADS;
}

static __device__ inline word_pair pattern_at(word index, word first, word flip)
{
    word low = (first + 2 * index) * PATTERN_FACTOR;
    return {low ^ flip, (low + PATTERN_FACTOR) ^ flip};
}

static __device__ inline unsigned differences(word_pair one, word_pair other)
{
    return (one.low != other.low) + (one.high != other.high);
}

static __device__ inline void add_to(word_tally *tally, unsigned wrong)
{
    if (wrong)
        atomic_add(&tally->wrong_words, wrong);
    if (THREAD_INDEX == 0)
        atomic_add(&tally->blocks, 1);
}

/* `first` is the place in the pattern of the first word. The bits of `flip` are inverted. */
extern "C" __global__ void fill_pattern(word_pair *pairs, word count, word first, word flip)
{
    for (word i = first_pair(); i < count; i += stride())
        pairs[i] = pattern_at(i, first, flip);
}

extern "C" __global__ void check_pattern(const word_pair *pairs, word count, word first, word flip,
                                         word_tally *tally)
{
    unsigned wrong = 0;
    word i = first_pair();
    for (; i + (LOADS_IN_FLIGHT - 1) * stride() < count; i += LOADS_IN_FLIGHT * stride()) {
        word_pair found[LOADS_IN_FLIGHT];
#pragma unroll
        for (int j = 0; j < LOADS_IN_FLIGHT; j++)
            found[j] = pairs[i + j * stride()];
#pragma unroll
        for (int j = 0; j < LOADS_IN_FLIGHT; j++)
            wrong += differences(found[j], pattern_at(i + j * stride(), first, flip));
    }
    for (; i < count; i += stride())
        wrong += differences(pairs[i], pattern_at(i, first, flip));
    add_to(tally, wrong);
}

extern "C" __global__ void compare_words(const word_pair *pairs, word count,
                                         const word_pair *expected, word_tally *tally)
{
    unsigned wrong = 0;
    for (word i = first_pair(); i < count; i += stride())
        wrong += differences(pairs[i], expected[i]);
    add_to(tally, wrong);
}
