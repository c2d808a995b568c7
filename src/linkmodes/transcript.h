/* What a row's program said about itself, in the lines of cuda/link/say.h. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct transcript {
    const char *step; /* the last that it began; NULL before main */
    const char *device;
    struct strings problems; /* with any advice, in order */
    const char *remark;
    int code; /* of the CUDA call that failed */
    double relative_error;
    bool correct;
};

struct transcript transcript_read(struct arena *arena, const char *output);
