/* What lies beyond the tables is unknown, never a fault. */
#include "model/device_code.h"

#include <stdlib.h>

#include "base/text.h"

enum { NEWEST_MAJOR_CAPABILITY = 12, FIRST_WITH_MINOR_COMPATIBILITY = 11000, NUMBER_LIMIT = 1000 };

static const struct release {
    int version, ptx;
    const char *driver;
} releases[] = {
    {7000, 42, "346"},  {7050, 43, "352"},  {8000, 50, "367"},  {9000, 60, "384"},
    {9010, 61, "390"},  {9020, 62, "396"},  {10000, 63, "410"}, {10010, 64, "418"},
    {10020, 65, "440"}, {11000, 70, "450"}, {11010, 71, "455"}, {11020, 72, "460"},
    {11030, 73, "465"}, {11040, 74, "470"}, {11050, 75, "495"}, {11060, 76, "510"},
    {11070, 77, "515"}, {11080, 78, "520"}, {12000, 80, "525"}, {12010, 81, "530"},
    {12020, 82, "535"}, {12030, 83, "545"}, {12040, 84, "550"}, {12050, 85, "555"},
    {12060, 85, "560"}, {12070, 86, "565"}, {12080, 87, "570"}, {12090, 88, "575"},
    {13000, 90, "580"}, {13010, 91, "590"},
};
static const struct release *const newest = &releases[COUNT_OF(releases) - 1];

static const struct release *release_of(int version)
{
    for (const struct release *release = releases; release <= newest; release++)
        if (release->version == version)
            return release;
    return NULL;
}

int cuda_newest_ptx(int driver_version)
{
    const struct release *release = release_of(driver_version);
    return release ? release->ptx : 0;
}

int cuda_version_for_ptx(int ptx_version)
{
    for (const struct release *release = releases; release <= newest; release++)
        if (release->ptx >= ptx_version)
            return release->version;
    return 0;
}

int cuda_oldest_driver_for(int runtime_version)
{
    return runtime_version < FIRST_WITH_MINOR_COMPATIBILITY ? runtime_version
                                                            : runtime_version / 1000 * 1000;
}

const char *cuda_driver_release(int version)
{
    const struct release *release = release_of(version);
    return release ? release->driver : NULL;
}

const char *cuda_version_words(struct arena *arena, int version)
{
    return arena_printf(arena, "%d.%d", version / 1000, version % 1000 / 10);
}

int cuda_version_parse(const char *text, int major_unit, int minor_unit)
{
    char *end = NULL;
    unsigned long major = text ? strtoul(text, &end, 10) : 0;
    unsigned long minor = end && *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    return major < NUMBER_LIMIT && minor < NUMBER_LIMIT ? major * major_unit + minor * minor_unit
                                                        : 0;
}

/* Machine code and family-specific PTX stay within a major capability; plain PTX goes on. */
static bool suits_gpu(const struct gpu_target *target, int capability)
{
    if (target->variant == VARIANT_ARCHITECTURE)
        return target->capability == capability;
    bool travels = target->ptx_version && target->variant == VARIANT_PLAIN;
    return target->capability <= capability &&
           (travels || target->capability / 10 == capability / 10);
}

static enum fit ptx_fit(int ptx_version, int driver_version)
{
    int limit = cuda_newest_ptx(driver_version);
    if (limit)
        return ptx_version <= limit ? FIT_COMPILED : FIT_PTX_TOO_NEW;
    return driver_version > newest->version && ptx_version <= newest->ptx ? FIT_COMPILED
                                                                          : FIT_UNKNOWN;
}

static enum fit target_fit(const struct gpu_target *target, const struct gpu_setting *setting)
{
    if (target->ptx_version ? setting->no_ptx : setting->ptx_only)
        return FIT_NONE;
    if (!setting->capability)
        return FIT_UNKNOWN;
    if (!suits_gpu(target, setting->capability))
        return setting->capability / 10 > NEWEST_MAJOR_CAPABILITY ? FIT_UNKNOWN : FIT_NONE;
    return target->ptx_version ? ptx_fit(target->ptx_version, setting->driver_version) : FIT_NATIVE;
}

static enum fit code_group_fit(const struct code_group *group, const struct gpu_setting *setting)
{
    enum fit best = FIT_NONE;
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

static long order_of(const struct gpu_target *target)
{
    long kind = (long)!!target->ptx_version << 40;
    return kind + ((long)target->capability << 24) + (target->variant << 20) + target->ptx_version;
}

int gpu_target_compare(const void *a, const void *b)
{
    return (order_of(a) > order_of(b)) - (order_of(a) < order_of(b));
}

static void add_once(struct arena *arena, struct gpu_targets *targets, struct gpu_target target)
{
    vec_each (known, targets)
        if (gpu_target_compare(known, &target) == 0)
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
