/* Who uses a GPU's memory, by NVML. */
#pragma once

#include "nvml.h"

enum { HOLDER_LIMIT = 512 };

struct holders {
    bool has_memory; /* `total` and `used` are known */
    int64_t total, used;
    unsigned count; /* in a container, processes outside it may be missing */
    struct nvml_process at[HOLDER_LIMIT];
};

void holders_read(const struct nvml_gpu *gpu, struct holders *holders);
/* The memory that an idle GPU may have in use: less than any context takes. */
int64_t holders_idle_bytes(const struct holders *holders);
bool holders_show_use(const struct holders *holders);
void holders_send(const struct nvml_gpu *gpu, int ordinal, const struct holders *holders);
