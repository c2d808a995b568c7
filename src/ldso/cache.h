/* ld.so.cache, and the ld.so.conf that ldconfig builds it from. */
#pragma once

#include "arch/arch.h"
#include "base/map.h"
#include "base/root.h"
#include "model/loading.h"

struct cache {
    struct copy file; /* with its flaw, if it cannot be used */
    struct map paths; /* from a library's name to its best entry */
    struct VEC(struct cache_entry) entries;
};

struct cache_entry {
    const char *name, *path;
    size_t rank; /* the lowest wins */
};

/* Keeps the entries that a loader with this ABI and these capabilities would take. */
struct cache cache_read(struct arena *arena, const struct root *root, const char *path,
                        const struct arch *arch, const struct hwcaps *hwcaps);
const char *cache_find(const struct cache *cache, const char *name);

/* The folders in the ld.so.conf beside the cache, and in the files that it includes. */
struct strings cache_configured_folders(struct arena *arena, const struct root *root,
                                        const char *cache_path);
