/* Which extension each x86 opcode belongs to. tests/arch/instructions.test checks this against
 * Zydis. */
#include "arch/x86/classes.h"

#include <stdlib.h>
#include <string.h>

#include "arch/x86/encoding.h"
#include "arch/x86/processor.h"

enum { NP = X86_PLAIN, P66 = X86_66, F3 = X86_F3, F2 = X86_F2, ANY = 15 };
/* Further conditions: the W bit, the vector's length, the kind of operand. */
enum { W0 = 1, W1 = 2, LONG = 4, REGISTER = 8, MEMORY = 16 };

/* The first row that fits counts. An opcode is "6f", a range "60-6d", or has its reg field "c7/6",
 * or its whole ModRM byte "01:d5". The last row of a table has no opcodes, and fits all. */
struct row {
    int map, prefixes, conditions;
    enum x86_extension extension;
    const char *opcodes;
};

static const struct row legacy_rows[] = {
    {0, ANY, 0, RTM, "c6:f8 c7:f8"},
    {0, ANY, MEMORY, SSE3, "db/1 dd/1 df/1"},
    {1, NP, 0, RTM, "01:d5 01:d6"},
    {1, NP, 0, SERIALIZE, "01:e8"},
    {1, ANY, 0, AMD3DNOW, "0e 0f"},
    {1, F2, 0, SSE3, "12 7c 7d d0 f0"},
    {1, F3, 0, SSE3, "12 16"},
    {1, P66, 0, SSE3, "7c 7d d0"},
    {1, P66 | F2, 0, SSE4A, "78 79"},
    {1, F3 | F2, 0, SSE4A, "2b"},
    {1, F3, 0, POPCNT, "b8"},
    {1, ANY, W1 | MEMORY, CX16, "c7/1"},
    {1, NP | P66, REGISTER, RDRAND, "c7/6"},
    {1, NP | P66, REGISTER, RDSEED, "c7/7"},
    {1, F3, REGISTER, RDPID, "c7/7"},
    {1, P66, MEMORY, CLWB, "ae/6"},
    {1, P66, MEMORY, CLFLUSHOPT, "ae/7"},
    {1, P66 | F3 | F2, REGISTER, WAITPKG, "ae/6"},
    {2, NP | P66, 0, SSSE3, "00-0b 1c-1e"},
    {2, P66, 0, SSE42, "37"},
    {2, P66, 0, SSE41, "10-41"},
    {2, NP, 0, SHA, "c8-cd"},
    {2, P66, 0, GFNI, "cf"},
    {2, P66, 0, AES, "db-df"},
    {2, F2, 0, SSE42, "f0 f1"},
    {2, NP | P66, 0, MOVBE, "f0 f1"},
    {2, P66 | F3, 0, ADX, "f6"},
    {2, P66, 0, MOVDIR64B, "f8"},
    {2, NP, 0, MOVDIRI, "f9"},
    {3, NP | P66, 0, SSSE3, "0f"},
    {3, P66, 0, SSE41, "08-42"},
    {3, P66, 0, PCLMUL, "44"},
    {3, P66, 0, SSE42, "60-63"},
    {3, NP, 0, SHA, "cc"},
    {3, P66, 0, GFNI, "ce cf"},
    {3, P66, 0, AES, "df"},
    {.extension = BASELINE},
};

static const struct row vex_rows[] = {
    /* The mask registers. */
    {1, NP, W0, AVX512DQ, "4a 99"},
    {1, P66, W0, AVX512F, "4b"},
    {1, NP, W0, AVX512BW, "4b"},
    {1, NP, W0, AVX512F, "41-47 90-93 98"},
    {1, P66, W0, AVX512DQ, "41-4a 90-99"},
    {1, ANY, 0, AVX512BW, "41-4b 90-99"},
    {3, P66, W1, AVX512F, "30 32"},
    {3, P66, 0, AVX512DQ, "30 32"},
    {3, P66, 0, AVX512BW, "31 33"},

    {1, P66, LONG, AVX2, "60-6d 70-76 d1-d5 d7-e5 e8-fe"},
    {1, F3 | F2, LONG, AVX2, "70"},
    {2, P66, LONG, AVX2, "00-0b 1c-25 28-2b 30-40"},
    {2, P66, REGISTER, AVX2, "18 19"},
    {2, P66, 0, AVX2, "16 36 45-47 58-5a 78 79 8c 8e 90-93"},
    {3, P66, LONG, AVX2, "0e 0f 42 4c"},
    {3, P66, 0, AVX2, "00-02 38 39 46"},
    {2, P66, 0, F16C, "13"},
    {3, P66, 0, F16C, "1d"},
    {2, P66, 0, FMA, "96-9f a6-af b6-bf"},
    {3, P66, 0, FMA4, "5c-5f 68-6f 78-7f"},
    {3, P66, 0, XOP, "48 49"},
    {2, NP, 0, BMI1, "f2 f3 f7"},
    {2, ANY, 0, BMI2, "f5-f7"},
    {3, F2, 0, BMI2, "f0"},
    {2, P66, LONG, VAES, "dc-df"},
    {2, P66, 0, AES, "db-df"},
    {3, P66, 0, AES, "df"},
    {3, P66, LONG, VPCLMUL, "44"},
    {3, P66, 0, PCLMUL, "44"},
    {2, P66, 0, GFNI, "cf"},
    {3, P66, 0, GFNI, "ce cf"},
    {2, P66, 0, AVX_VNNI, "50-53"},
    {2, ANY, 0, AVX_VNNI8, "50 51"},
    {2, ANY, 0, AVX_VNNI16, "d2 d3"},
    {2, P66, 0, AVX_IFMA, "b4 b5"},
    {2, ANY, 0, AVX_CONVERT, "72 b0 b1"},
    {2, P66, 0, CMPCCXADD, "e0-ef"},
    {2, F2, 0, SHA512, "cb-cd"},
    {2, NP | P66, 0, SM3, "da"},
    {3, P66, 0, SM3, "de"},
    {2, F3 | F2, 0, SM4, "da"},
    {2, ANY, 0, AMX_TILE, "49 4b"},
    {2, F3, 0, AMX_BF16, "5c"},
    {2, F2, 0, AMX_FP16, "5c"},
    {2, ANY, 0, AMX_INT8, "5e"},
    {2, NP | P66, 0, AMX_COMPLEX, "6c"},
    {.extension = AVX},
};

static const struct row xop_rows[] = {
    {9, NP, 0, TBM, "01 02"}, {10, NP, 0, TBM, "10"}, {9, NP, 0, LWP, "12"},
    {10, NP, 0, LWP, "12"},   {.extension = XOP},
};

static const struct row evex_rows[] = {
    /* The older instructions that APX gave this form, for the sake of its registers. */
    {1, ANY, 0, APX, "90-93"},
    {2, ANY, 0, APX, "49 4b e0-f7"},
    {3, F2, 0, APX, "f0"},

    {1, ANY, 0, AVX512DQ, "54-57"},
    {1, P66, 0, AVX512DQ, "78-7b"},
    {1, NP, W1, AVX512DQ, "5b"},
    {1, F3 | F2, W1, AVX512DQ, "7a"},
    {1, F3, W1, AVX512DQ, "e6"},
    {1, F2, 0, AVX512BW, "6f 70 7f"},
    {1, F3, 0, AVX512BW, "70"},
    {1, P66, 0, AVX512BW, "60 61 63-65 67-69 6b 71 73/3 73/7 74 75 c4 c5 d1 d5 d8-da dc-de e0 e1"},
    {1, P66, 0, AVX512BW, "e3-e5 e8-ea ec-ee f1 f5 f6 f8 f9 fc fd"},
    {2, F3, 0, AVX512BW, "10 20 26 28 29 30"},
    {2, F3, 0, AVX512CD, "2a 3a"},
    {2, F3, 0, AVX512DQ, "38 39"},
    {2, F3 | F2, 0, BF16, "72"},
    {2, F3, 0, BF16, "52"},
    {2, F2, 0, VNNIW4, "52 53"},
    {2, F2, 0, FMAPS4, "9a 9b aa ab"},
    {2, F2, 0, INTERSECT, "68"},
    {2, P66, W0, VBMI, "75 7d 8d"},
    {2, P66, 0, VBMI, "83"},
    {2, P66, 0, AVX512BW, "00 04 0b 10-12 1c 1d 20 26 2b 30 38 3a 3c 3e 66 75 78-7b 7d 8d"},
    {2, P66, W0, AVX512DQ, "19 1b 59 5b"},
    {2, P66, W1, AVX512DQ, "1a 40 5a"},
    {2, P66, 0, AVX512CD, "44 c4"},
    {2, P66, 0, AVX512ER, "c8 ca-cd"},
    {2, P66, 0, AVX512PF, "c6 c7"},
    {2, P66, 0, VNNI, "50-53"},
    {2, P66, 0, BITALG, "54 8f"},
    {2, P66, 0, VPOPCNTDQ, "55"},
    {2, P66, 0, VBMI2, "62 63 70-73"},
    {2, P66, 0, IFMA, "b4 b5"},
    {2, P66, 0, GFNI, "cf"},
    {2, P66, 0, VAES, "dc-df"},
    {3, NP | F3, 0, FP16, "08 0a 26 27 56 57 66 67 c2"},
    {3, P66, 0, AVX512BW, "0f 14 15 20 3e 3f 42"},
    {3, P66, 0, AVX512DQ, "16 22 50 51 56 57 66 67"},
    {3, P66, W1, AVX512DQ, "18 19 38 39"},
    {3, P66, W0, AVX512DQ, "1a 1b 3a 3b"},
    {3, P66, 0, VPCLMUL, "44"},
    {3, P66, 0, VBMI2, "70-73"},
    {3, P66, 0, GFNI, "ce cf"},
    {5, ANY, 0, FP16, "00-ff"},
    {6, ANY, 0, FP16, "00-ff"},
    {.extension = AVX512F},
};

/* EVEX instructions of one length only. The others need VL for vectors under 64 bytes. */
static const struct row length_rows[] = {
    {1, F3 | F2, 0, BASELINE, "10 11 2a 2c 2d 51 58-5a 5c-5f 78 79 7b c2"},
    {1, NP | P66, 0, BASELINE, "12 13 16 17 2e 2f"},
    {1, P66 | F3, 0, BASELINE, "6e 7e c4 c5 d6"},
    {2, P66 | F2, 0, BASELINE, "2d 43 4d 4f 99 9b 9d 9f a9 ab ad af b9 bb bd bf cb cd"},
    {3, NP | P66, 0, BASELINE, "0a 0b 14-17 20-22 27 51 55 57 67"},
    {3, F3, 0, BASELINE, "c2"},
    {5, F3, 0, BASELINE, "10 11 2a 2c 2d 51 58-5a 5c-5f 78 79 7b"},
    {5, F2, 0, BASELINE, "5a"},
    {5, NP, 0, BASELINE, "1d 2e 2f"},
    {5, P66, 0, BASELINE, "6e 7e"},
    {6, NP, 0, BASELINE, "13"},
    {6, ANY, 0, BASELINE, "2d 43 4d 4f 57 99 9b 9d 9f a9 ab ad af b9 bb bd bf d7"},
    {.extension = AVX512VL},
};

static bool lists(const char *opcodes, const struct x86 *x86)
{
    for (char *rest = (char *)opcodes; *rest;) {
        long first = strtol(rest, &rest, 16);
        char mark = *rest;
        long second = mark && mark != ' ' ? strtol(rest + 1, &rest, 16) : 0;
        if (x86->opcode >= first && x86->opcode <= (mark == '-' ? second : first) &&
            (mark != '/' || x86->reg == second) &&
            (mark != ':' || (x86->mod << 6 | x86->reg << 3 | x86->rm) == second))
            return true;
    }
    return false;
}

static enum x86_extension look_up(const struct row *row, const struct x86 *x86)
{
    int facts =
        (x86->wide ? W1 : W0) | (x86->length ? LONG : 0) | (x86->memory.kind ? MEMORY : REGISTER);
    while (row->opcodes && !(row->map == x86->map && row->prefixes & x86->prefix &&
                             !(row->conditions & ~facts) && lists(row->opcodes, x86)))
        row++;
    return row->extension;
}

static bool has_defined_map(const struct x86 *x86)
{
    static const unsigned maps[] = {
        [X86_LEGACY] = 0xf, [X86_VEX] = 0xe, [X86_EVEX] = 0x7e, [X86_XOP] = 0x700};
    return maps[x86->form] >> x86->map & 1;
}

static void add(struct arena *arena, struct extensions *needed, enum x86_extension id)
{
    if (id != BASELINE && !(needed->count && needed->at[0] == &x86_extensions[id]))
        vec_add(arena, needed, &x86_extensions[id]);
}

struct extensions x86_extensions_needed(struct arena *arena, const struct code *code,
                                        size_t word_size)
{
    static const struct row *const tables[] = {[X86_LEGACY] = legacy_rows,
                                               [X86_VEX] = vex_rows,
                                               [X86_EVEX] = evex_rows,
                                               [X86_XOP] = xop_rows};
    struct extensions needed = {0};
    struct x86 x86;
    if (!x86_parse(code, word_size, &x86) || !has_defined_map(&x86))
        return needed;
    enum x86_extension own = x86.uses_apx ? APX : look_up(tables[x86.form], &x86);
    add(arena, &needed, own);
    if (x86.form == X86_VEX && (own == AES || own == PCLMUL || own == GFNI))
        add(arena, &needed, AVX);
    if (x86.form == X86_EVEX && own != APX) {
        /* With a rounding mode in the length's place, the vector is whole. */
        if (x86.length < 2 && !(x86.rounds && x86.mod == 3))
            add(arena, &needed, look_up(length_rows, &x86));
        add(arena, &needed, AVX512F);
    }
    return needed;
}
