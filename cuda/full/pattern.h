/* Launches the kernels of memory_test.cu in the current context. */
#pragma once

#include "../device.h"
#include "../timer.h"

/* Its size is a multiple of 16. */
struct buffer {
    uintptr_t address;
    size_t bytes;
};

struct pattern {
    struct driver *driver;
    void *fill, *check, *compare; /* functions */
    struct timer timer;
    unsigned blocks;
    uintptr_t tally;
    /* Since the last pattern_count_wrong: */
    uint64_t checks, checked_words;
};

bool pattern_prepare(struct pattern *pattern, struct driver *driver, const struct device *device);

/* These three do not wait. `first` and `flip` choose the words. */
bool pattern_fill(struct pattern *pattern, struct buffer buffer, uint64_t first, uint64_t flip);
bool pattern_check(struct pattern *pattern, struct buffer buffer, uint64_t first, uint64_t flip);
bool pattern_compare(struct pattern *pattern, struct buffer buffer, uintptr_t expected);
/* Waits, and adds the words that the checks and comparisons since its last call found wrong. */
bool pattern_count_wrong(struct pattern *pattern, double *wrong_words);
