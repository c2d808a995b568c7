/* Has the kernel fetch the next files of a folder while the present one is merged. */
#pragma once

#include <dirent.h>

struct read_ahead {
    const char *folder;
    struct dirent **entries;
    int count;
    int asked;        /* for the entries before this one */
    long blocks_read; /* by this process, when last seen */
};

/* Before each entry is read, in their order. */
void read_ahead_of(struct read_ahead *ahead, int index);
