/* One image of GPU code: a cubin, or a PTX text. `size` may cover only its start. */
#pragma once

#include <stdint.h>

#include "model/device_code.h"

enum { CAPABILITY_LIMIT = 10000 };

/* False if it is no cubin. */
bool cubin_read(const unsigned char *bytes, size_t size, struct gpu_target *target);
/* The oldest CUDA version that makes cubins of this ELF ABI for this GPU, or 0. */
int cubin_first_toolkit(int abi, int capability);
/* Whether its tables are amiss. With `is_whole`, also if they lie beyond `size`. */
bool cubin_is_damaged(const unsigned char *bytes, size_t size, bool is_whole);

/* False unless the text has both a version and a target. Either may be set all the same. */
bool ptx_read(const unsigned char *bytes, size_t size, struct gpu_target *target);
