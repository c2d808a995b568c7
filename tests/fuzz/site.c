/* A site.json, and its advice on a finding of each id that it names. */
#include "base/file.h"
#include "diagnose/site/parse.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCRATCH_ARENA(arena);
    struct site_file file = {.site.file = fuzz_file(0, bytes, size)};
    struct report report = {.verdict = {.id = "crash", .summary = ""}, .verdict_process = -1};
    site_parse(&arena, file_read(&arena, file.site.file, size + 1, NULL), size, &file);
    fuzz_require(file.is_loaded || file.site.problems.count, "an unusable file has a problem");
    for (size_t i = 0; i < file.entries.count && i < 10; i++)
        vec_add(&arena, &report.findings,
                {.id = file.entries.at[i].id, .summary = "", .facts = file.entries.at[i].globs});
    advice_add(&arena, &file, &report);
    advice_add_contact(&arena, &file, &report);
    fuzz_print(&arena, &report);
    return 0;
}
