/* How the files that a process saw differ from the host's, if it had a root or mounts of its own.
 */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

/* What lies at a path in the container, and below it. */
struct container_mount {
    const char *point;
    const char *host_path; /* NULL if the host has no path to it, as to a tmpfs or a squashfs */
    bool of_image;         /* it came with the container's loader, and was not bound in */
};

/* What a process missed, and the host has. */
struct unbound_path {
    const char *wanted;      /* a path, or the name of a library, a command or a Python module */
    const char *host_path;   /* for a file that was to be made, its folder */
    const char *bind_source; /* which brings it in, and hides nothing of the image */
    const char *directory;   /* the runtime's, if `wanted` counted from another one inside */
};

struct container {
    /* None for a process of the host's. One that follows from another is left out. */
    struct VEC(struct container_mount) mounts;
    const char *image; /* the file or folder, where known */
    struct VEC(struct unbound_path) unbound;
};

/* The innermost one that holds `path`. NULL on the host, and for a NULL path. */
const struct container_mount *container_mount_of(const struct container *container,
                                                 const char *path);
/* The host's path to the same file, or NULL if it has none. */
const char *container_host_path(struct arena *arena, const struct container *container,
                                const char *path);
/* NULL if there is none, or if `wanted` is. */
const struct unbound_path *container_unbound(const struct container *container, const char *wanted);
/* Whether it has a system of its own, and not just the host's with other mounts. */
bool container_has_image(const struct container *container);
/* Whether this file came with the image. */
bool container_has_brought(const struct container *container, const char *path);
/* Whether this is a file of the host's that was bound into a container. */
bool container_has_bound(const struct container *container, const char *path);
