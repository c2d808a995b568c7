/* The search data of x86-64 and of its 32-bit programs. */
#include "arch/abi.h"

#include <cpuid.h>
#include <elf.h>
#include <string.h>

#include "base/text.h"

enum word { BASIC_ECX, EXTENDED_ECX, LEAF7_EBX, SAVED_STATE, WORDS };
enum { AVX_STATE = 0x06, AVX512_STATE = 0xe6, TOP_LEVEL = 4 };
enum { CACHE_SSE2 = 1, CACHE_X86_64 = 2, CACHE_AVX512_1 = 4 };
#define CACHE_I686 (UINT64_C(1) << 49)
#define CACHE_HASWELL (UINT64_C(1) << 50)

/* The psABI's levels, by the names that glibc.cpu.hwcaps can switch off. */
static const struct feature {
    int level;
    const char *name;
    enum word word;
    uint32_t bits;
} features[] = {
    {2, "SSE3", BASIC_ECX, bit_SSE3},         {2, "SSSE3", BASIC_ECX, bit_SSSE3},
    {2, "SSE4_1", BASIC_ECX, bit_SSE4_1},     {2, "SSE4_2", BASIC_ECX, bit_SSE4_2},
    {2, "POPCNT", BASIC_ECX, bit_POPCNT},     {2, "CMPXCHG16B", BASIC_ECX, bit_CMPXCHG16B},
    {2, "LAHF", EXTENDED_ECX, bit_LAHF_LM},   {3, "AVX", BASIC_ECX, bit_AVX},
    {3, "F16C", BASIC_ECX, bit_F16C},         {3, "FMA", BASIC_ECX, bit_FMA},
    {3, "MOVBE", BASIC_ECX, bit_MOVBE},       {3, "LZCNT", EXTENDED_ECX, bit_LZCNT},
    {3, "AVX2", LEAF7_EBX, bit_AVX2},         {3, "BMI1", LEAF7_EBX, bit_BMI},
    {3, "BMI2", LEAF7_EBX, bit_BMI2},         {3, "OSXSAVE", SAVED_STATE, AVX_STATE},
    {4, "AVX512F", LEAF7_EBX, bit_AVX512F},   {4, "AVX512BW", LEAF7_EBX, bit_AVX512BW},
    {4, "AVX512CD", LEAF7_EBX, bit_AVX512CD}, {4, "AVX512DQ", LEAF7_EBX, bit_AVX512DQ},
    {4, "AVX512VL", LEAF7_EBX, bit_AVX512VL}, {4, "OSXSAVE", SAVED_STATE, AVX512_STATE},
};

/* Returns whether the processor is Intel's. */
static bool read_processor(uint32_t words[WORDS])
{
    unsigned a, b, c, d;
    __cpuid(1, a, b, words[BASIC_ECX], d);
    __cpuid(0x80000001, a, b, words[EXTENDED_ECX], d);
    if (words[BASIC_ECX] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(words[SAVED_STATE]), "=d"(d) : "c"(0));
    __cpuid(0, a, b, c, d);
    if (a >= 7)
        __cpuid_count(7, 0, a, words[LEAF7_EBX], c, d);
    return b == signature_INTEL_ebx;
}

static int usable_level(struct arena *arena, const uint32_t words[WORDS], const char *tunables)
{
    struct strings settings = text_split(arena, tunables, ":");
    struct strings masks = text_split(arena, strings_value(&settings, "glibc.cpu.hwcaps"), ",");
    for (const struct feature *it = features; it < features + COUNT_OF(features); it++) {
        bool masked = masks.count && strings_contain(&masks, arena_printf(arena, "-%s", it->name));
        if (masked || (words[it->word] & it->bits) != it->bits)
            return it->level - 1;
    }
    return TOP_LEVEL;
}

static struct hwcaps hwcaps_64(struct arena *arena, const char *tunables, bool named_platforms)
{
    uint32_t words[WORDS] = {0};
    bool intel = read_processor(words);
    int level = usable_level(arena, words, tunables);
    struct hwcaps hwcaps = {.platform = "x86_64", .legacy_bits = CACHE_X86_64};
    for (int i = level; i >= 2; i--)
        vec_add(arena, &hwcaps.levels, arena_printf(arena, "x86-64-v%d", i));
    if (!named_platforms)
        return hwcaps;
    if (intel && level >= 3) {
        hwcaps.platform = "haswell";
        hwcaps.legacy_bits |= CACHE_HASWELL;
    }
    if (intel && level >= 4) {
        vec_add(arena, &hwcaps.legacy, "avx512_1");
        hwcaps.legacy_bits |= CACHE_AVX512_1;
    }
    vec_add(arena, &hwcaps.legacy, "x86_64");
    return hwcaps;
}

static struct hwcaps hwcaps_32(struct arena *arena, const char *tunables __attribute__((unused)),
                               bool named_platforms __attribute__((unused)))
{
    struct hwcaps hwcaps = {.platform = "i686", .legacy_bits = CACHE_SSE2 | CACHE_I686};
    vec_add(arena, &hwcaps.legacy, "sse2");
    return hwcaps;
}

static const struct abi abis[] = {
    {
        .machine = EM_X86_64,
        .bits = 64,
        .cache_flags = 0x303,
        .other_cache_flags = 0x303,
        .loader = "/lib64/ld-linux-x86-64.so.2",
        .default_folders = "/lib64:/usr/lib64",
        .copy_relocation = R_X86_64_COPY,
        .lazy_relocation = R_X86_64_JUMP_SLOT,
        .static_tls_relocations = {R_X86_64_TPOFF64, R_X86_64_TPOFF32},
        .hwcaps = hwcaps_64,
    },
    {
        .machine = EM_386,
        .bits = 32,
        .cache_flags = 3,
        .other_cache_flags = 1,
        .loader = "/lib/ld-linux.so.2",
        .default_folders = "/lib:/usr/lib",
        .copy_relocation = R_386_COPY,
        .lazy_relocation = R_386_JMP_SLOT,
        .static_tls_relocations = {R_386_TLS_TPOFF, R_386_TLS_TPOFF32},
        .hwcaps = hwcaps_32,
    },
};

const struct abi *abi_find(int machine, int bits)
{
    for (size_t i = 0; i < COUNT_OF(abis); i++)
        if (abis[i].machine == machine && abis[i].bits == bits)
            return &abis[i];
    return NULL;
}

const struct abi *abi_native(void)
{
    return &abis[0];
}
