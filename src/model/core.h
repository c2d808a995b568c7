/* The core file that a process was read from. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct core_origin {
    const char *path;        /* NULL for a process that was seen alive */
    int64_t size, full_size; /* the first is less if it is truncated */
    /* A PROGRAM that is not the one that dumped it, and so was not used. */
    const char *other_program;
    struct strings secrets; /* NAME=value, to be masked. Never saved or printed. */
};
