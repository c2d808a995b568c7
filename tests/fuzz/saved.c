/* Saved reports and --collect files, printed, merged and compared. A NUL separates two files. */
#include <string.h>

#include "cli/saved.h"
#include "harness.h"
#include "report/json/redact.h"

static void print(bool (*produce)(struct session *, struct error *), const char **paths,
                  size_t count, bool redact)
{
    SCRATCH_ARENA(arena);
    struct session session = {.arena = &arena, .options.operands = {paths, count, count}};
    struct error error = {""};
    if (!produce(&session, &error))
        return fuzz_require(*error.text, "a refusal gives its reason");
    if (redact)
        session.report = redact_report(&arena, &session.report);
    fuzz_print(&arena, &session.report);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *nul = memchr(bytes, 0, size);
    const char *first = fuzz_file(0, bytes, nul ? (size_t)(nul - bytes) : size);
    const char *paths[] = {first, nul ? fuzz_file(1, nul + 1, bytes + size - nul - 1) : first};
    if (nul) {
        print(saved_report, paths, 2, false);
        print(saved_compare, paths, 2, false);
    } else {
        print(saved_report, paths, 1, size % 4 == 0);
    }
    return 0;
}
