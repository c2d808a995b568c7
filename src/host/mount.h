/* The mounts that a process sees, and the one that a path lies on. */
#pragma once

#include "base/root.h"
#include "base/vec.h"

struct mount {
    const char *point;   /* spelled as under the root */
    const char *type;    /* "nfs4". It and the next four are NULL without /proc */
    const char *source;  /* the device or server */
    const char *subtree; /* the folder of the file system that shows at the point */
    const char *options; /* of the file system, between commas */
    const char *device;  /* "8:1", which all mounts of one file system share */
    bool read_only;
};
struct mounts VEC(struct mount);

/* Without `read_only`. It reads only /proc. */
struct mounts mount_list(struct arena *arena, const struct root *root);
/* `path` is absolute, and need not exist: its nearest folder that does counts. `point` is NULL if
 * none can be reached. */
struct mount mount_of(struct arena *arena, const struct root *root, const char *path);
