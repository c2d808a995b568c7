/* Reads the formats of ld.so.cache: the old one, the new one, and the new one behind the old. */
#include "ldso/cache.h"

#include <string.h>

#include "base/root_file.h"
#include "base/text.h"

#define OLD_MAGIC "ld.so-1.7.0"
#define NEW_MAGIC "glibc-ld.so.cache1.1"
#define EXTENSION_MAGIC 0xeaa42174
#define NAMED_HWCAP (UINT32_C(1) << 30) /* in the upper word; the lower is then an index */

enum { SIZE_LIMIT = 64 << 20, CONF_LIMIT = 1 << 20, CONF_FILES = 1024, SECTION_LIMIT = 64 };
enum { OLD_COUNT = 12, OLD_HEADER = 16, OLD_ENTRY = 12 };
enum { NEW_COUNT = 20, NEW_EXTENSION = 32, NEW_HEADER = 48, NEW_ENTRY = 24, HWCAPS_SECTION = 1 };
enum { UNUSABLE = -1 };

struct reader {
    const char *bytes; /* with a NUL after them */
    size_t size;
    size_t entries, count, entry_size, strings;
    size_t hwcap_names, hwcap_count;
};

static uint32_t word(const struct reader *reader, uint64_t offset)
{
    uint32_t value = 0;
    if (offset + sizeof value <= reader->size)
        memcpy(&value, reader->bytes + offset, sizeof value);
    return value;
}

static const char *string(const struct reader *reader, uint64_t offset_at)
{
    uint64_t offset = reader->strings + word(reader, offset_at);
    return offset < reader->size ? reader->bytes + offset : NULL;
}

static void find_hwcap_names(struct reader *reader, uint64_t extension)
{
    if (!extension || word(reader, extension) != EXTENSION_MAGIC)
        return;
    for (uint64_t i = 0; i < word(reader, extension + 4) && i < SECTION_LIMIT; i++) {
        uint64_t section = extension + 8 + 16 * i;
        if (word(reader, section) == HWCAPS_SECTION) {
            reader->hwcap_names = word(reader, section + 8);
            reader->hwcap_count = word(reader, section + 12) / 4;
        }
    }
}

static bool find_entries(struct reader *reader)
{
    size_t start = 0;
    if (text_starts(reader->bytes, OLD_MAGIC)) {
        reader->entries = OLD_HEADER;
        reader->entry_size = OLD_ENTRY;
        reader->count = word(reader, OLD_COUNT);
        reader->strings = OLD_HEADER + reader->count * OLD_ENTRY;
        start = (reader->strings + 7) & ~(size_t)7;
    }
    if (start < reader->size && text_starts(reader->bytes + start, NEW_MAGIC)) {
        reader->entries = start + NEW_HEADER;
        reader->entry_size = NEW_ENTRY;
        reader->count = word(reader, start + NEW_COUNT);
        reader->strings = start;
        find_hwcap_names(reader, word(reader, start + NEW_EXTENSION));
    }
    return reader->entry_size != 0;
}

/* Named levels win in the order of preference; then ldconfig's own order decides. */
static long rank_of(const struct reader *reader, size_t entry, const struct hwcaps *hwcaps)
{
    bool marked = reader->entry_size == NEW_ENTRY;
    uint64_t low = marked ? word(reader, entry + 16) : 0,
             high = marked ? word(reader, entry + 20) : 0;
    if (!(high & NAMED_HWCAP))
        return (high << 32 | low) & ~hwcaps->legacy_bits ? UNUSABLE : (long)hwcaps->levels.count;
    /* The loader counts these names from the start of the file, unlike all other strings. */
    size_t offset =
        low < reader->hwcap_count ? word(reader, reader->hwcap_names + 4 * low) : SIZE_MAX;
    const char *name = offset < reader->size ? reader->bytes + offset : NULL;
    vec_each (level, &hwcaps->levels)
        if (text_equal(*level, name))
            return level - hwcaps->levels.at;
    return UNUSABLE;
}

static void read_entries(struct arena *arena, struct cache *cache, const struct reader *reader,
                         const struct arch *arch, const struct hwcaps *hwcaps)
{
    for (size_t i = 0; i < reader->count; i++) {
        size_t entry = reader->entries + i * reader->entry_size;
        int flags = (int)word(reader, entry);
        const char *name = string(reader, entry + 4), *path = string(reader, entry + 8);
        long rank = rank_of(reader, entry, hwcaps);
        if (!name || !path) {
            cache->file.flaw = FLAW_MALFORMED;
            cache->file.detail = "its entries point outside the file";
        } else if (rank != UNUSABLE &&
                   (flags == arch->cache_flags || flags == arch->other_cache_flags)) {
            vec_add(arena, &cache->entries, {name, path, rank});
        }
    }
    vec_each (entry, &cache->entries) {
        void **best = map_place(arena, &cache->paths, entry->name);
        if (!*best || entry->rank < ((struct cache_entry *)*best)->rank)
            *best = entry;
    }
}

struct cache cache_read(struct arena *arena, const struct root *root, const char *path,
                        const struct arch *arch, const struct hwcaps *hwcaps)
{
    struct cache cache = {.file.path = path};
    struct reader reader = {0};
    reader.bytes = root_read(arena, root, path, SIZE_LIMIT, &reader.size);
    if (!reader.bytes) {
        cache.file.flaw = FLAW_ABSENT;
    } else if (!find_entries(&reader)) {
        cache.file.flaw = FLAW_MALFORMED;
        cache.file.detail = "it is not in any format of ldconfig's";
    } else if (reader.entries + reader.count * reader.entry_size > reader.size) {
        cache.file.flaw = FLAW_TRUNCATED;
    } else {
        read_entries(arena, &cache, &reader, arch, hwcaps);
    }
    return cache;
}

const char *cache_find(const struct cache *cache, const char *name)
{
    const struct cache_entry *entry = map_get(&cache->paths, name);
    return entry ? entry->path : NULL;
}

static void add_included(struct arena *arena, const struct root *root, const char *pattern,
                         struct strings *files)
{
    struct strings matches = root_glob(arena, root, pattern);
    strings_append(arena, files, &matches);
}

struct strings cache_configured_folders(struct arena *arena, const struct root *root,
                                        const char *cache_path)
{
    struct strings files = {0}, folders = {0};
    struct map seen = {0};
    vec_add(arena, &files, path_from(arena, path_folder(arena, cache_path), "ld.so.conf"));
    for (size_t i = 0; i < files.count && i < CONF_FILES; i++) {
        const char *file = files.at[i];
        if (!map_mark(arena, &seen, file))
            continue;
        struct strings lines =
            text_split(arena, root_read(arena, root, file, CONF_LIMIT, NULL), "\n");
        vec_each (line, &lines) {
            const char *text = *line + strspn(*line, " \t");
            bool includes = text_starts(text, "include ");
            text += includes ? strlen("include") + strspn(text + strlen("include"), " \t") : 0;
            text = arena_strndup(arena, text, strcspn(text, "# \t\r"));
            if (includes)
                add_included(arena, root, path_from(arena, path_folder(arena, file), text), &files);
            else if (*text == '/')
                vec_add(arena, &folders, text);
        }
    }
    return folders;
}
