/* What lies beyond the tables is unknown, never a fault. */
#include "model/device_code.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

enum { NEWEST_MAJOR_CAPABILITY = 12 };

/* Machine code and family-specific PTX stay within a major capability; plain PTX goes on. */
static bool suits_gpu(const struct gpu_target *target, int capability)
{
    if (target->variant == VARIANT_ARCHITECTURE)
        return target->capability == capability;
    bool travels = target->ptx_version && target->variant == VARIANT_PLAIN;
    return target->capability <= capability &&
           (travels || target->capability / 10 == capability / 10);
}

/* NVIDIA may yet let code run on GPUs of a later major capability, but never on earlier ones. */
static enum fit gpu_fit(const struct gpu_target *target, const struct gpu_setting *setting)
{
    int gpu = setting->capability;
    if (target->ptx_version ? setting->no_ptx : setting->ptx_only)
        return FIT_NONE;
    if (gpu && suits_gpu(target, gpu))
        return FIT_NATIVE;
    return !gpu || (gpu / 10 > NEWEST_MAJOR_CAPABILITY && target->capability < gpu) ? FIT_UNKNOWN
                                                                                    : FIT_NONE;
}

static enum fit ptx_fit(int ptx_version, int driver_version)
{
    struct ptx_limits limits = cuda_ptx_limits(driver_version);
    if (ptx_version <= limits.sure)
        return FIT_COMPILED;
    return limits.possible && ptx_version > limits.possible ? FIT_PTX_TOO_NEW : FIT_UNKNOWN;
}

/* Drivers before this one are known to refuse the image. */
static int first_to_accept(const struct gpu_target *target)
{
    int for_storage = target->concatenated ? CUDA_FIRST_UNTRIED_WITH_CONCAT
                      : target->zstd       ? CUDA_FIRST_WITH_ZSTD
                                           : 0;
    return MAX(for_storage, cuda_oldest_driver_for(target->toolkit));
}

/* What a driver makes of an entry that is newer than itself is not documented. */
static int first_to_understand(const struct gpu_target *target)
{
    return MAX(target->concatenated ? CUDA_FIRST_WITH_CONCAT : 0, first_to_accept(target));
}

int gpu_target_driver(const struct gpu_target *target)
{
    return MAX(target->ptx_version ? cuda_version_for_ptx(target->ptx_version) : 0,
               first_to_understand(target));
}

static enum fit target_fit(const struct gpu_target *target, const struct gpu_setting *setting)
{
    int driver = setting->driver_version;
    enum fit fit = gpu_fit(target, setting);
    if (fit != FIT_NATIVE)
        return fit;
    if (driver && driver < first_to_accept(target))
        return FIT_DRIVER_TOO_OLD;
    fit = target->ptx_version ? ptx_fit(target->ptx_version, driver) : FIT_NATIVE;
    return driver && driver < first_to_understand(target) ? MAX(fit, FIT_UNKNOWN) : fit;
}

static enum fit code_group_fit(const struct code_group *group, const struct gpu_setting *setting)
{
    enum fit best = group->has_unknown_entry ? FIT_UNKNOWN : FIT_NONE;
    vec_each (target, &group->targets) {
        enum fit fit = target_fit(target, setting);
        best = fit < best ? fit : best;
    }
    return best;
}

struct code_fit device_code_fit(const struct device_code *code, const struct gpu_setting *setting)
{
    bool open = code->incomplete || !code->groups.count;
    struct code_fit sum = {.best = open ? FIT_UNKNOWN : FIT_NONE,
                           .worst = open ? FIT_UNKNOWN : FIT_NATIVE};
    vec_each (group, &code->groups) {
        enum fit fit = code_group_fit(group, setting);
        sum.best = fit < sum.best ? fit : sum.best;
        sum.worst = fit > sum.worst ? fit : sum.worst;
        sum.fatbins += group->fatbins;
        sum.misfits += fit > FIT_UNKNOWN ? group->fatbins : 0;
    }
    return sum;
}

static const struct gpu_target *group_beyond_driver(const struct code_group *group,
                                                    const struct gpu_setting *setting)
{
    const struct gpu_target *nearest = NULL;
    vec_each (target, &group->targets) {
        if (gpu_fit(target, setting) == FIT_NONE)
            continue;
        if (gpu_target_driver(target) <= setting->driver_version)
            return NULL;
        if (first_to_understand(target) > setting->driver_version &&
            (!nearest || gpu_target_driver(target) < gpu_target_driver(nearest)))
            nearest = target;
    }
    return nearest;
}

const struct gpu_target *device_code_beyond_driver(const struct device_code *code,
                                                   const struct gpu_setting *setting)
{
    const struct gpu_target *furthest = NULL;
    vec_each (group, &code->groups) {
        const struct gpu_target *target = group_beyond_driver(group, setting);
        if (target && (!furthest || gpu_target_driver(target) > gpu_target_driver(furthest)))
            furthest = target;
    }
    return setting->driver_version ? furthest : NULL;
}

bool device_code_is_known(const struct device_code *code)
{
    vec_each (group, &code->groups)
        if (group->has_unknown_entry)
            return false;
    return !code->incomplete;
}

const char *device_code_doubt(const struct device_code *code, const struct gpu_setting *setting)
{
    if (!setting->capability)
        return "no GPU could be asked";
    if (!device_code_is_known(code))
        return "a part of it cannot be read";
    return device_code_beyond_driver(code, setting)
               ? "it is stored in a form that is newer than the driver"
               : "the GPU or the driver is newer than cudiag";
}

int device_code_toolkit(const struct device_code *code)
{
    int newest = 0;
    vec_each (group, &code->groups)
        vec_each (target, &group->targets)
            newest = MAX(newest, MAX(target->toolkit, gpu_target_driver(target)));
    return newest;
}

/* Two targets with the same name can differ in how they were made and stored. */
static long order_of_name(const struct gpu_target *target)
{
    long kind = (long)!!target->ptx_version << 40;
    return kind + ((long)target->capability << 24) + (target->variant << 20) + target->ptx_version;
}

static long order_of_form(const struct gpu_target *target)
{
    return target->toolkit * 4L + target->zstd * 2L + target->concatenated;
}

int gpu_target_compare(const void *a, const void *b)
{
    long difference = order_of_name(a) - order_of_name(b);
    difference = difference ? difference : order_of_form(a) - order_of_form(b);
    return (difference > 0) - (difference < 0);
}

static void add_once(struct arena *arena, struct gpu_targets *targets, struct gpu_target target)
{
    vec_each (known, targets)
        if (order_of_name(known) == order_of_name(&target))
            return;
    vec_add(arena, targets, target);
}

struct gpu_targets device_code_targets(struct arena *arena, const struct device_code *code,
                                       const struct gpu_setting *setting)
{
    struct gpu_targets targets = {0};
    vec_each (group, &code->groups)
        if (!setting || code_group_fit(group, setting) > FIT_UNKNOWN)
            vec_each (target, &group->targets)
                add_once(arena, &targets, *target);
    if (targets.count)
        qsort(targets.at, targets.count, sizeof *targets.at, gpu_target_compare);
    return targets;
}

const char *gpu_targets_words(struct arena *arena, const struct gpu_targets *targets)
{
    static const char *const suffixes[] = {"", "a", "f"};
    struct strings words = {0};
    vec_each (target, targets) {
        const char *suffix = suffixes[target->variant];
        int ptx = target->ptx_version;
        vec_add(arena, &words,
                ptx ? arena_printf(arena, "compute_%d%s (PTX %d.%d)", target->capability, suffix,
                                   ptx / 10, ptx % 10)
                    : arena_printf(arena, "sm_%d%s", target->capability, suffix));
    }
    return strings_join(arena, &words, ", ");
}
