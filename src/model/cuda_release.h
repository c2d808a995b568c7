/* What each release of CUDA can build and load.
 * Capabilities and PTX versions are 10 * major + minor; CUDA versions are 1000 * major + 10 *
 * minor. */
#pragma once

#include "base/arena.h"

/* The first releases that read these forms of fatbin. */
enum { CUDA_FIRST_WITH_ZSTD = 12040, CUDA_FIRST_WITH_CONCAT = 13040 };
enum { CUDA_FIRST_UNTRIED_WITH_CONCAT = 13010 }; /* a driver for 13.0 finds no code in one */

/* The newest PTX that a driver is sure to compile, and the newest that it may. They differ for a
 * driver that is not in our table. */
struct ptx_limits {
    int sure, possible;
};
struct ptx_limits cuda_ptx_limits(int driver_version);
/* The first CUDA version that can have this PTX. */
int cuda_version_for_ptx(int ptx_version);
/* The oldest CUDA version whose driver runs this toolkit's runtime and machine code. */
int cuda_oldest_driver_for(int toolkit_version);
/* The first release of the driver for a CUDA version, as in "525", or NULL. */
const char *cuda_driver_release(int version);

/* The toolkits that compile for a GPU. `first` is 0 for a GPU that is not in our table, and `last`
 * for one that has not been dropped. */
struct toolkit_range {
    int first, last;
};
struct toolkit_range cuda_toolkits_for(int capability);

/* "12.4" */
const char *cuda_version_words(struct arena *arena, int version);
/* "12.4" gives 12 * major_unit + 4 * minor_unit; NULL and nonsense give 0. */
int cuda_version_parse(const char *text, int major_unit, int minor_unit);
