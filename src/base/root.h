/* The folder that a process takes for "/". In a container or a chroot it is not ours, and a path of
 * the process names another file here. Every function takes a NULL root for our own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

struct root {
    const char *folder; /* by which we reach it, such as /proc/PID/root */
    /* After chroot, /proc spells the process's paths from outside, starting with this. The
     * functions below take those too. May be NULL. */
    const char *prefix;
    const char *mount_namespace; /* as /proc names it */
    /* Of the folder; 0 if unknown. The kernel gives a namespace's name to the next one. */
    dev_t device;
    ino_t inode;
};

/* Under it every path is absent. For a root that has gone, which ours must not stand in for. */
extern const struct root root_gone;

bool root_equal(const struct root *a, const struct root *b);

/* The path by which we can open the file that the process would get for `path`, which is absolute.
 * Symbolic links are followed inside the root. Never NULL: where the process would get an error,
 * the result leads to that error too. */
const char *root_path(struct arena *arena, const struct root *root, const char *path);
/* Likewise, for lstat and readlink: a link at the end is not followed. */
const char *root_link_path(struct arena *arena, const struct root *root, const char *path);
/* What realpath would give the process. */
const char *root_real_path(struct arena *arena, const struct root *root, const char *path);
