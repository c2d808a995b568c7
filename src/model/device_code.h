/* The GPU code in a file, and NVIDIA's rules for what runs where. Versions are counted as in
 * cuda_release.h. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"
#include "model/cuda_release.h"

enum variant { VARIANT_PLAIN, VARIANT_ARCHITECTURE, VARIANT_FAMILY }; /* sm_90, sm_90a, sm_100f */

struct gpu_target {
    int capability;
    enum variant variant;
    int ptx_version; /* 0 for machine code */
    int toolkit;     /* the oldest CUDA version that can have made this machine code, or 0 */
    bool zstd, concatenated; /* how its fatbin stores it */
};
struct gpu_targets VEC(struct gpu_target);

/* The fatbins that offer the same targets. Each holds the kernels of one source file. */
struct code_group {
    int fatbins;
    struct gpu_targets targets;
    bool has_unknown_entry; /* of a kind that we cannot read, and that may run anywhere */
};

struct device_code {
    const char *object; /* NULL for code that was made at run time */
    struct VEC(struct code_group) groups;
    bool incomplete; /* a part could not be read */
    bool damaged;    /* that is because it is cut short or contradicts itself */
};
struct device_codes VEC(struct device_code);

/* Where the code is to run. */
struct gpu_setting {
    int capability, driver_version; /* 0 if not known */
    bool ptx_only, no_ptx;          /* CUDA_FORCE_PTX_JIT, CUDA_DISABLE_PTX_JIT */
};

/* From the best to the worst. */
enum fit { FIT_NATIVE, FIT_COMPILED, FIT_UNKNOWN, FIT_DRIVER_TOO_OLD, FIT_PTX_TOO_NEW, FIT_NONE };

struct code_fit {
    enum fit best, worst; /* of its fatbins */
    int fatbins, misfits;
};

struct code_fit device_code_fit(const struct device_code *code, const struct gpu_setting *setting);
/* Code for this GPU, in a form that is newer than the driver, from a fatbin that has nothing else
 * to offer it; or NULL. Of several, the one that needs the newest driver. */
const struct gpu_target *device_code_beyond_driver(const struct device_code *code,
                                                   const struct gpu_setting *setting);
/* Why the fit is unknown, in words. */
const char *device_code_doubt(const struct device_code *code, const struct gpu_setting *setting);
/* Whether all of it could be read. */
bool device_code_is_known(const struct device_code *code);
/* The oldest CUDA version that can have made all of it, or 0. */
int device_code_toolkit(const struct device_code *code);
/* Each target once, in order. With a setting, those of the fatbins that do not fit it. */
struct gpu_targets device_code_targets(struct arena *arena, const struct device_code *code,
                                       const struct gpu_setting *setting);
/* "sm_80, sm_90a, compute_90 (PTX 8.4)" */
const char *gpu_targets_words(struct arena *arena, const struct gpu_targets *targets);
/* The oldest CUDA version whose driver can load it. */
int gpu_target_driver(const struct gpu_target *target);
int gpu_target_compare(const void *a, const void *b);
