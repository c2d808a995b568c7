/* Which probe to run, and in what surroundings. */
#pragma once

#include <stdbool.h>

struct probe_request {
    const char *program;      /* path of cudiag-probe */
    const char *libcuda;      /* NULL: let the loader search */
    char *const *environment; /* NULL: ours */
    const char *directory;    /* NULL: ours */
    bool wants_holders;       /* of every GPU, and not only of one that refuses the probe */
    bool is_full;
    bool shows_progress; /* on standard error */
};
