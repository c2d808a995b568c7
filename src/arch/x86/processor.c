/* Asks CPUID what this CPU can do, and XCR0 what the kernel lets it do. */
#include "arch/x86/processor.h"

#include <cpuid.h>
#include <string.h>

enum { EAX, EBX, ECX, EDX };
enum { YMM = 0x6, ZMM = 0xe6, TILES = 0x60000, MORE_REGISTERS = 0x80000 };
#define AMD_LEAF ((int)0x80000001)

const struct extension x86_extensions[] = {
#define EXTENSION(id, ...) [id] = {__VA_ARGS__},
#include "arch/x86/extensions.def"
#undef EXTENSION
};

static void ask(unsigned leaf, unsigned subleaf, unsigned words[4])
{
    if (!__get_cpuid_count(leaf, subleaf, &words[EAX], &words[EBX], &words[ECX], &words[EDX]))
        memset(words, 0, 4 * sizeof *words);
}

static unsigned enabled_state(void)
{
    unsigned words[4], low = 0, high = 0;
    ask(1, 0, words);
    if (words[ECX] & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

bool extension_is_usable(const struct extension *extension)
{
    unsigned words[4];
    ask(extension->leaf, extension->subleaf, words);
    return words[extension->word] >> extension->bit & 1 &&
           (enabled_state() & extension->state) == extension->state;
}

const char *processor_name(struct arena *arena)
{
    unsigned words[13] = {0};
    for (unsigned part = 0; part < 3; part++)
        ask(0x80000002 + part, 0, words + 4 * part);
    char *name = (char *)words + strspn((char *)words, " ");
    size_t length = strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    return length ? arena_strndup(arena, name, length) : NULL;
}

const char *processor_level(void)
{
    static const struct {
        const char *name;
        enum x86_extension adds[8];
    } levels[] = {
        {"x86-64", {BASELINE}},
        {"x86-64-v2", {SSE3, SSSE3, SSE41, SSE42, POPCNT, CX16}},
        {"x86-64-v3", {AVX, AVX2, BMI1, BMI2, F16C, FMA, MOVBE}},
        {"x86-64-v4", {AVX512F, AVX512BW, AVX512CD, AVX512DQ, AVX512VL}},
    };
    for (size_t level = 1; level < COUNT_OF(levels); level++)
        for (const enum x86_extension *id = levels[level].adds; *id; id++)
            if (!extension_is_usable(&x86_extensions[*id]))
                return levels[level - 1].name;
    return levels[COUNT_OF(levels) - 1].name;
}
