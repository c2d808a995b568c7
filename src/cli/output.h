/* Where a report goes. It is checked before anything runs, and written whole or not at all. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct output {
    const char *path; /* NULL if nothing is wanted */
    int fd;           /* of a stream or device; -1 for a file that will be replaced */
    bool impatient;   /* set by the caller: a FIFO without a reader is an error, not a wait */
    int stall_s;      /* set by the caller: how long output_prepare waits for a file system */
    bool refused;     /* set by the caller: it must not or cannot be written */
};

/* A path of "-" is standard output. A NULL path is `fallback_fd`, or nowhere if that is -1. */
bool output_prepare(struct arena *arena, struct output *output, const char *path, int fallback_fd,
                    struct error *error);
bool output_write(const struct output *output, const char *text, struct error *error);
