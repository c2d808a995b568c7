/* Saved reports and --collect files, printed, merged and compared. A NUL separates two files. */
#include <string.h>

#include "harness.h"
#include "job/compare.h"
#include "job/merge_files.h"
#include "report/json/mask/redact.h"

static void print(const char **paths, size_t count, bool compare, bool redact)
{
    SCRATCH_ARENA(arena);
    struct report report = {0};
    struct error error = {""};
    if (!(compare ? compare_files(&arena, paths[0], paths[1], redact, &report, &error)
                  : merge_files(&arena, &(struct strings){paths, count, count},
                                (struct merge_options){.redact = redact}, &report, &error)))
        return fuzz_require(*error.text, "a refusal gives its reason");
    if (redact)
        report = redact_report(&arena, &report);
    fuzz_print(&arena, &report);
}

/* Without its "key" and "keyed", a file counts as release 1.0's, and the rules judge it again. */
static uint8_t *without_keys(struct arena *arena, const uint8_t *bytes, size_t size)
{
    uint8_t *copy = memcpy(arena_alloc(arena, size), bytes, size);
    for (uint8_t *at = copy; (at = memmem(at, copy + size - at, "\"key", 4));)
        *++at = 'K';
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCRATCH_ARENA(arena);
    if (size % 3)
        bytes = without_keys(&arena, bytes, size);
    const uint8_t *nul = memchr(bytes, 0, size);
    const char *first = fuzz_file(0, bytes, nul ? (size_t)(nul - bytes) : size);
    const char *paths[] = {first, nul ? fuzz_file(1, nul + 1, bytes + size - nul - 1) : first};
    print(paths, nul ? 2 : 1, false, size % 4 == 0);
    if (nul)
        print(paths, 2, true, size % 4 == 0);
    return 0;
}
