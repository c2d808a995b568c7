/* The GPU code in a file, and NVIDIA's rules for what runs where.
 * Capabilities and PTX versions are 10 * major + minor; CUDA versions are 1000 * major + 10 *
 * minor. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

enum variant { VARIANT_PLAIN, VARIANT_ARCHITECTURE, VARIANT_FAMILY }; /* sm_90, sm_90a, sm_100f */

struct gpu_target {
    int capability;
    enum variant variant;
    int ptx_version; /* 0 for machine code */
};
struct gpu_targets VEC(struct gpu_target);

/* The fatbins that offer the same targets. Each holds the kernels of one source file. */
struct code_group {
    int fatbins;
    struct gpu_targets targets;
};

struct device_code {
    const char *object; /* NULL for code that was made at run time */
    struct VEC(struct code_group) groups;
    bool incomplete; /* a part could not be read */
};
struct device_codes VEC(struct device_code);

/* Where the code is to run. */
struct gpu_setting {
    int capability, driver_version; /* 0 if not known */
    bool ptx_only, no_ptx;          /* CUDA_FORCE_PTX_JIT, CUDA_DISABLE_PTX_JIT */
};

/* From the best to the worst. */
enum fit { FIT_NATIVE, FIT_COMPILED, FIT_UNKNOWN, FIT_PTX_TOO_NEW, FIT_NONE };

struct code_fit {
    enum fit best, worst; /* of its fatbins */
    int fatbins, misfits;
};

struct code_fit device_code_fit(const struct device_code *code, const struct gpu_setting *setting);
/* Each target once, in order. With a setting, those of the fatbins that do not fit it. */
struct gpu_targets device_code_targets(struct arena *arena, const struct device_code *code,
                                       const struct gpu_setting *setting);
/* "sm_80, sm_90a, compute_90 (PTX 8.4)" */
const char *gpu_targets_words(struct arena *arena, const struct gpu_targets *targets);
int gpu_target_compare(const void *a, const void *b);

/* The newest PTX that a driver compiles; 0 for a driver that is not in our table. */
int cuda_newest_ptx(int driver_version);
/* The first CUDA version that has this PTX, or 0. */
int cuda_version_for_ptx(int ptx_version);
/* The oldest CUDA version whose driver runs this runtime. */
int cuda_oldest_driver_for(int runtime_version);
/* The first release of the driver for a CUDA version, as in "525", or NULL. */
const char *cuda_driver_release(int version);
/* "12.4" */
const char *cuda_version_words(struct arena *arena, int version);
/* "12.4" gives 12 * major_unit + 4 * minor_unit; NULL and nonsense give 0. */
int cuda_version_parse(const char *text, int major_unit, int minor_unit);
