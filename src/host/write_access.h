/* Whether another ordinary user could change the code that a path leads to. */
#pragma once

#include "base/map.h"
#include "base/root.h"
#include "host/accounts.h"

/* Remembers each file that it has looked at. */
struct write_access {
    struct arena *arena;
    const struct root *root;
    struct accounts accounts;
    struct map files;
};

struct write_access write_access_of(struct arena *arena, const struct root *root);

/* These take an absolute path. They give NULL, or the first reason that it is unsafe: "every user
 * can write to /scratch". A path with nothing at it is unsafe if others could create it. */
const char *write_access_to(struct write_access *access, const char *path);
/* A program or library, and the folder that it is found in. */
const char *write_access_to_code(struct write_access *access, const char *path);
/* A folder, and the files in it: all, or those that are named like libraries. */
const char *write_access_within(struct write_access *access, const char *folder,
                                bool only_libraries);
