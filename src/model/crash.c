/* What a library's name says about which library it is. */
#include "model/crash.h"

#include <string.h>

#include "base/text.h"

enum { SHORTEST_HASH = 8 };

/* "-1.2", ".3" or "-a34b3233". A word such as "-2d" or "-face" is part of the name. */
static bool is_version_or_hash(const char *piece)
{
    size_t length = strlen(piece);
    return strspn(piece, "0123456789") == length ||
           (length >= SHORTEST_HASH && strspn(piece, "0123456789abcdef") == length);
}

const char *library_stem(struct arena *arena, const char *path)
{
    const char *name = path_base(path), *suffix = strstr(name, ".so");
    if (!suffix || !text_starts(name, "lib"))
        return NULL;
    char *stem = arena_strndup(arena, name, suffix - name);
    for (char *at = stem + strlen(stem); --at > stem;) {
        if (*at != '-' && *at != '.')
            continue;
        if (!is_version_or_hash(at + 1))
            break;
        *at = 0;
    }
    return stem;
}

bool library_stem_is_openmp(const char *stem)
{
    return text_equal(stem, "libgomp") || text_equal(stem, "libomp") ||
           text_equal(stem, "libiomp5") || text_equal(stem, "libnvomp");
}

bool library_stems_match(const char *a, const char *b)
{
    return text_equal(a, b) || (library_stem_is_openmp(a) && library_stem_is_openmp(b));
}
