/* What a process did with CUDA, and what the node offers. */
#pragma once

#include <stdbool.h>

struct cuda_use {
    bool used;
    const char *libcuda; /* the driver library that it loaded */
};

struct gpu_node {
    bool examined;
};
