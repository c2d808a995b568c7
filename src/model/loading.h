/* What the files and the loader's search say about a process. */
#pragma once

struct loading {
    const char *loader_message; /* the fatal error that ld.so printed */
};
