/* What a thread's descriptor refers to, told without a word to the file system that it is on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum descriptor_kind {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_FILE,      /* has a position */
    DESCRIPTOR_STREAM,    /* has none: a pipe, a FIFO or a terminal */
    DESCRIPTOR_GENERATOR, /* /dev/zero and its kin, which fill any buffer */
    DESCRIPTOR_TCP,
    DESCRIPTOR_UNIX_STREAM,
    DESCRIPTOR_OTHER_SOCKET,
};

struct descriptor {
    enum descriptor_kind kind;
    uint64_t socket; /* its inode, or 0 if it is no socket */
    bool blocks;
};

/* Only for one through which bytes have passed: a file is known by a position above 0. */
struct descriptor descriptor_examine(pid_t thread, int number);
