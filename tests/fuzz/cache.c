/* ld.so.cache, as each kind of loader would read it. */
#include <elf.h>

#include "harness.h"
#include "ldso/cache.h"

static void read_as(const char *path, const struct arch *arch)
{
    static const char *levels[] = {"x86-64-v3", "x86-64-v2"};
    SCRATCH_ARENA(arena);
    struct hwcaps hwcaps = {.levels = {.at = levels, .count = COUNT_OF(levels)}, .legacy_bits = 6};
    struct cache cache = cache_read(&arena, NULL, path, arch, &hwcaps);
    vec_each (entry, &cache.entries) {
        fuzz_use_text(entry->path);
        fuzz_require(cache_find(&cache, entry->name), "every entry can be found");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_file(0, bytes, size);
    read_as(path, arch_native());
    read_as(path, arch_find(EM_386, 32));
    return 0;
}
