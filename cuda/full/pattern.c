/* Everything goes to the default stream, and so runs in the order of the calls. */
#include "pattern.h"

#include "memory_test.h"

/* memory_test.ptx, as a string. */
extern const char memory_test_ptx[];

static bool clear_tally(struct pattern *pattern)
{
    pattern->checks = pattern->checked_words = 0;
    return DRIVER_CALL(pattern->driver, cuMemsetD8, pattern->tally, 0, sizeof(struct word_tally));
}

bool pattern_prepare(struct pattern *pattern, struct driver *driver, const struct device *device)
{
    void *module = NULL;
    int resident = 0;
    *pattern = (struct pattern){.driver = driver};
    if (!DRIVER_CALL(driver, cuModuleLoadData, &module, memory_test_ptx) ||
        !DRIVER_CALL(driver, cuModuleGetFunction, &pattern->fill, module, "fill_pattern") ||
        !DRIVER_CALL(driver, cuModuleGetFunction, &pattern->check, module, "check_pattern") ||
        !DRIVER_CALL(driver, cuModuleGetFunction, &pattern->compare, module, "compare_words") ||
        !DRIVER_CALL(driver, cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, pattern->check,
                     PATTERN_THREADS, 0))
        return false;
    pattern->blocks = device->multiprocessors * resident;
    return timer_create(&pattern->timer, driver) &&
           DRIVER_CALL(driver, cuMemAlloc, &pattern->tally, sizeof(struct word_tally)) &&
           clear_tally(pattern);
}

/* Each kernel takes the buffer first, and then up to three more arguments. */
static bool launch(struct pattern *pattern, void *function, struct buffer buffer, uint64_t third,
                   uint64_t fourth, uint64_t fifth)
{
    uint64_t pairs = buffer.bytes / (2 * sizeof(uint64_t));
    void *arguments[] = {&buffer.address, &pairs, &third, &fourth, &fifth};
    if (function != pattern->fill) {
        pattern->checks++;
        pattern->checked_words += 2 * pairs;
    }
    return DRIVER_CALL(pattern->driver, cuLaunchKernel, function, pattern->blocks, 1, 1,
                       PATTERN_THREADS, 1, 1, 0, NULL, arguments, NULL);
}

bool pattern_fill(struct pattern *pattern, struct buffer buffer, uint64_t first, uint64_t flip)
{
    return launch(pattern, pattern->fill, buffer, first, flip, 0);
}

bool pattern_check(struct pattern *pattern, struct buffer buffer, uint64_t first, uint64_t flip)
{
    return launch(pattern, pattern->check, buffer, first, flip, pattern->tally);
}

bool pattern_compare(struct pattern *pattern, struct buffer buffer, uintptr_t expected)
{
    return launch(pattern, pattern->compare, buffer, expected, pattern->tally, 0);
}

bool pattern_count_wrong(struct pattern *pattern, double *wrong_words)
{
    struct word_tally tally = {0};
    if (!DRIVER_CALL(pattern->driver, cuMemcpyDtoH, &tally, pattern->tally, sizeof tally))
        return false;
    bool all_ran = tally.blocks == pattern->checks * pattern->blocks;
    *wrong_words += (double)(all_ran ? tally.wrong_words : pattern->checked_words);
    return clear_tally(pattern);
}
