/* How a program was built, and how the CUDA stack fared under each way of linking. */
#pragma once

#include "base/vec.h"

struct build {
    struct strings compilers;
};

struct link_mode {
    const char *mode;
};
struct link_modes VEC(struct link_mode);
