/* Walks the x86 opcode space, and prints each encoding on which cudiag and Zydis disagree: its
 * length, the extensions that it needs, whether it is a trap, or the alignment that it demands. */
#include <Zydis/Zydis.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "arch/instruction.h"
#include "base/text.h"

struct sweep {
    ZydisDecoder decoder;
    const struct arch *arch;
    long compared, disagreed;
};

/* The start of Zydis's name for a set, and our options for it. The first that fits counts. */
static const char *const sets[][2] = {
    {"ADOX", "adx"},
    {"AES", "aes"},
    {"AMD3DNOW", "3dnow"},
    {"AMX_BF16", "amx-bf16"},
    {"AMX_INT8", "amx-int8"},
    {"AMX_TILE", "amx-tile"},
    {"AVX2", "avx2"},
    {"AVX512BW", "avx512bw"},
    {"AVX512CD", "avx512cd"},
    {"AVX512DQ", "avx512dq"},
    {"AVX512ER", "avx512er"},
    {"AVX512F", "avx512f"},
    {"AVX512PF", "avx512pf"},
    {"AVX512_4FMAPS", "avx5124fmaps"},
    {"AVX512_4VNNIW", "avx5124vnniw"},
    {"AVX512_BF16", "avx512bf16"},
    {"AVX512_BITALG", "avx512bitalg"},
    {"AVX512_FP16", "avx512fp16"},
    {"AVX512_GFNI", "gfni"},
    {"AVX512_IFMA", "avx512ifma"},
    {"AVX512_VAES", "vaes"},
    {"AVX512_VBMI2", "avx512vbmi2"},
    {"AVX512_VBMI", "avx512vbmi"},
    {"AVX512_VNNI", "avx512vnni"},
    {"AVX512_VP2", "avx512vp2intersect"},
    {"AVX512_VPCLMUL", "vpclmulqdq"},
    {"AVX512_VPOPCNT", "avx512vpopcntdq"},
    {"AVXAES", "aes avx"},
    {"AVX_GFNI", "gfni avx"},
    {"AVX_VNNI", "avxvnni"},
    {"AVX", "avx"},
    {"BMI1", "bmi"},
    {"BMI2", "bmi2"},
    {"CLFLUSHOPT", "clflushopt"},
    {"CLWB", "clwb"},
    {"CMPXCHG16B", "cx16"},
    {"F16C", "f16c"},
    {"FMA4", "fma4"},
    {"FMA", "fma"},
    {"GFNI", "gfni"},
    {"LWP", "lwp"},
    {"MOVBE", "movbe"},
    {"MOVDIR", "movdiri"},
    {"PCLMUL", "pclmul"},
    {"POPCNT", "popcnt"},
    {"RDPID", "rdpid"},
    {"RDRAND", "rdrnd"},
    {"RDSEED", "rdseed"},
    {"RTM", "rtm"},
    {"SERIALIZE", "serialize"},
    {"SHA", "sha"},
    {"SSE3", "sse3"},
    {"SSE42", "sse4.2"},
    {"SSE4A", "sse4a"},
    {"SSE4", "sse4.1"},
    {"SSSE3", "ssse3"},
    {"TBM", "tbm"},
    {"VAES", "vaes"},
    {"VPCLMUL", "vpclmulqdq"},
    {"WAITPKG", "waitpkg"},
    {"XOP", "xop"},
};

static const char *expected_options(struct arena *arena, const ZydisDecodedInstruction *theirs)
{
    const char *set = ZydisISASetGetString(theirs->meta.isa_set), *options = "";
    /* tzcnt runs as bsf on an older CPU. The other two have CPUID bits that Zydis passes over. */
    if (theirs->mnemonic == ZYDIS_MNEMONIC_TZCNT)
        return "";
    if (theirs->mnemonic == ZYDIS_MNEMONIC_MOVDIR64B)
        return "movdir64b";
    if (theirs->mnemonic == ZYDIS_MNEMONIC_VPCLMULQDQ && text_equal(set, "AVX"))
        return "pclmul avx";
    for (size_t i = 0; i < COUNT_OF(sets) && !*options; i++)
        if (text_starts(set, sets[i][0]))
            options = sets[i][1];
    if (theirs->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return options;
    return arena_printf(arena, "%s%s%s", options,
                        text_ends(set, "_128") || text_ends(set, "_256") ? " avx512vl" : "",
                        text_equal(options, "avx512f") ? "" : " avx512f");
}

static const char *our_options(struct arena *arena, const struct code *code,
                               const struct arch *arch)
{
    struct strings options = {0};
    struct extensions needed = instruction_extensions(arena, arch, code);
    vec_each (extension, &needed)
        vec_add(arena, &options, (*extension)->option);
    return strings_join(arena, &options, " ");
}

static bool agrees_on_alignment(const ZydisDecodedInstruction *theirs, unsigned alignment)
{
    const char *name = ZydisMnemonicGetString(theirs->mnemonic);
    bool aligned_move = strstr(name, "movap") || strstr(name, "movdqa") || strstr(name, "movntp") ||
                        strstr(name, "movntdq");
    if (aligned_move && theirs->raw.modrm.mod != 3)
        return alignment == (theirs->avx.vector_length ? theirs->avx.vector_length / 8U : 16);
    bool unaligned_move = strstr(name, "movup") || strstr(name, "dqu");
    return !alignment || !(unaligned_move || theirs->avx.vector_length);
}

static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
           mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
           mnemonic == ZYDIS_MNEMONIC_HLT;
}

static void compare(struct sweep *sweep, const struct code *code)
{
    ZydisDecodedInstruction theirs;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&sweep->decoder, NULL, code->bytes, code->size,
                                                    &theirs)) ||
        text_starts(ZydisISASetGetString(theirs.meta.isa_set), "KNC"))
        return;
    static struct arena arena;
    struct instruction ours = {0};
    const char *wanted = expected_options(&arena, &theirs);
    const char *got = our_options(&arena, code, sweep->arch);
    if (!instruction_decode(sweep->arch, code, &ours) || ours.size != theirs.length ||
        !text_equal(wanted, got) || !ours.trap == is_trap(theirs.mnemonic) ||
        !agrees_on_alignment(&theirs, ours.alignment)) {
        sweep->disagreed++;
        printf("%s: '%s' for '%s', %zu bytes for %d, alignment %u: %s\n",
               ZydisMnemonicGetString(theirs.mnemonic), got, wanted, ours.size, theirs.length,
               ours.alignment, text_hex(&arena, code->bytes, theirs.length, " "));
    }
    if (++sweep->compared % 4096 == 0)
        arena_free(&arena);
}

/* Every opcode after these bytes, with each reg field and each way to give an operand. */
static void sweep_opcodes(struct sweep *sweep, const unsigned char *start, size_t size)
{
    static const unsigned char operands[] = {0x04, 0x05, 0x41, 0x84, 0xc0, 0xc2, 0xc5, 0xc6};
    unsigned char bytes[LONGEST_INSTRUCTION];
    memset(bytes, 0x9e, sizeof bytes); /* a SIB byte, and a 3DNow! operation */
    memcpy(bytes, start, size);
    for (int opcode = 0; opcode < 256; opcode++)
        for (size_t form = 0; form < 8 * COUNT_OF(operands); form++) {
            bytes[size] = opcode;
            bytes[size + 1] = operands[form / 8] | form % 8 << 3;
            compare(sweep, &(struct code){bytes, sizeof bytes, 0});
        }
}

static void sweep_legacy(struct sweep *sweep)
{
    static const char *const prefixes[] = {"", "\x66", "\xf3", "\xf2", "\x67", "\x66\xf2"};
    static const char *const maps[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t prefix = 0; prefix < COUNT_OF(prefixes); prefix++)
        for (size_t map = 0; map < COUNT_OF(maps); map++)
            for (size_t wide = 0; wide < (size_t)sweep->arch->bits / 32; wide++) {
                char start[8];
                int size = snprintf(start, sizeof start, "%s%s%s", prefixes[prefix],
                                    wide ? "\x48" : "", maps[map]);
                sweep_opcodes(sweep, (unsigned char *)start, size);
            }
}

/* `fields` counts through W, the implied prefix and the length. */
static void sweep_vector(struct sweep *sweep, int fields)
{
    static const unsigned char evex_maps[] = {1, 2, 3, 5, 6};
    static const unsigned char evex_lengths[] = {0x08, 0x28, 0x48, 0x09, 0x29, 0x49, 0x18};
    unsigned char second = (fields & 8) << 4 | 0x78 | (fields & 7);
    if (!(fields & 8))
        sweep_opcodes(sweep, (unsigned char[]){0xc5, 0x80 | second}, 2);
    for (int map = 1; map <= 3; map++) {
        sweep_opcodes(sweep, (unsigned char[]){0xc4, 0xe0 | map, second}, 3);
        sweep_opcodes(sweep, (unsigned char[]){0x8f, 0xe7 + map, second}, 3);
    }
    for (size_t map = 0; map < sizeof evex_maps && fields & 4; map++)
        for (size_t i = 0; i < sizeof evex_lengths; i++)
            sweep_opcodes(
                sweep, (unsigned char[]){0x62, 0xf0 | evex_maps[map], second, evex_lengths[i]}, 4);
}

int main(int argc, char **argv)
{
    bool narrow = argc > 1 && text_equal(argv[1], "32");
    struct sweep sweep = {.arch = narrow ? arch_find(EM_386, 32) : arch_find(EM_X86_64, 64)};
    ZydisDecoderInit(&sweep.decoder,
                     narrow ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
                     narrow ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
    sweep_legacy(&sweep);
    for (int fields = 0; fields < 16; fields++)
        sweep_vector(&sweep, fields);
    fprintf(stderr, "%ld compared, %ld disagreed\n", sweep.compared, sweep.disagreed);
    return sweep.disagreed || sweep.compared < 100000;
}
