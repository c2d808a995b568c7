/* What the kernels of memory_test.cu and their host agree on. Valid as C and as CUDA. */
#pragma once

enum { PATTERN_THREADS = 256 }; /* in a block */

/* Word N of the pattern is N times this. It is odd, so no two words are equal, and memory that
 * answers to two addresses shows. */
#define PATTERN_FACTOR 0x9e3779b97f4a7c15ULL

/* The blocks count themselves, so that a kernel that did not run is not taken for one that found
 * nothing wrong. */
struct word_tally {
    unsigned long long wrong_words, blocks;
};
