/* Which entries of a search path have a file of some name. */
#pragma once

#include "diagnose/bisect/changes.h"

struct holders {
    /* The changes that would remove them; NULL if there is none. */
    struct setting_change *first, *last;
    bool differ; /* the two are not the same file */
};

/* It reads files. A Python module counts too. */
struct holders entries_holding(const struct setting_changes *changes, const char *variable,
                               const char *name);
/* The change that removes this entry, whatever slashes end it; or NULL. */
struct setting_change *entries_removal(const struct setting_changes *changes, const char *variable,
                                       const char *entry);
