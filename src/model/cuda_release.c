/* Since CUDA 11.0 brought PTX 7.0, the major versions of the two have risen together. PTX's minor
 * version has at times fallen behind, but never run ahead. That bounds what lies past the table. */
#include "model/cuda_release.h"

#include <stdlib.h>

#include "base/vec.h"

enum { FIRST_WITH_MINOR_COMPATIBILITY = 11000, PTX_MAJOR_LAG = 4, NUMBER_LIMIT = 1000 };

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
    {13000, 90, "580"}, {13010, 91, "590"}, {13020, 92, NULL},  {13030, 93, NULL},
    {13040, 94, NULL},  {13050, 95, NULL},
};
static const struct release *const newest = &releases[COUNT_OF(releases) - 1];

static const struct {
    int capability;
    struct toolkit_range toolkits;
} gpus[] = {
    {20, {3000, 8000}},  {21, {3020, 8000}},  {30, {4020, 10020}},   {32, {6000, 10020}},
    {35, {5000, 11080}}, {37, {6050, 11080}}, {50, {6000, 12090}},   {52, {6050, 12090}},
    {53, {7000, 12090}}, {60, {8000, 12090}}, {61, {8000, 12090}},   {62, {8000, 12090}},
    {70, {9000, 12090}}, {72, {9010, 12090}}, {75, {10000, 0}},      {80, {11000, 0}},
    {86, {11010, 0}},    {87, {11040, 0}},    {88, {13000, 0}},      {89, {11080, 0}},
    {90, {11080, 0}},    {100, {12080, 0}},   {101, {12080, 12090}}, {103, {12090, 0}},
    {107, {13040, 0}},   {110, {13000, 0}},   {120, {12080, 0}},     {121, {12090, 0}},
};

static const struct release *release_of(int version)
{
    for (const struct release *release = releases; release <= newest; release++)
        if (release->version == version)
            return release;
    return NULL;
}

struct ptx_limits cuda_ptx_limits(int driver_version)
{
    const struct release *release = release_of(driver_version);
    if (release)
        return (struct ptx_limits){release->ptx, release->ptx};
    if (driver_version < newest->version)
        return (struct ptx_limits){0, 0};
    return (struct ptx_limits){newest->ptx, (driver_version / 1000 - PTX_MAJOR_LAG) * 10 +
                                                driver_version % 1000 / 10};
}

int cuda_version_for_ptx(int ptx_version)
{
    for (const struct release *release = releases; release <= newest; release++)
        if (release->ptx >= ptx_version)
            return release->version;
    return (ptx_version / 10 % NUMBER_LIMIT + PTX_MAJOR_LAG) * 1000 + ptx_version % 10 * 10;
}

int cuda_oldest_driver_for(int toolkit_version)
{
    return toolkit_version < FIRST_WITH_MINOR_COMPATIBILITY ? toolkit_version
                                                            : toolkit_version / 1000 * 1000;
}

const char *cuda_driver_release(int version)
{
    const struct release *release = release_of(version);
    return release ? release->driver : NULL;
}

struct toolkit_range cuda_toolkits_for(int capability)
{
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (gpus[i].capability == capability)
            return gpus[i].toolkits;
    return (struct toolkit_range){0, 0};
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
