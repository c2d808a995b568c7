/* Splits x86 code into prefixes, opcode, operands and immediate. It does not check validity. */
#include "arch/x86/encoding.h"

#include <sys/param.h>

struct reader {
    const struct code *code;
    size_t at; /* may pass the end, where every byte reads as 0 */
};

static int peek(const struct reader *reader, size_t ahead)
{
    return reader->at + ahead < reader->code->size ? reader->code->bytes[reader->at + ahead] : 0;
}

static int take(struct reader *reader)
{
    int byte = peek(reader, 0);
    reader->at++;
    return byte;
}

static int64_t take_signed(struct reader *reader, size_t size)
{
    uint64_t value = 0, sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)take(reader) << 8 * i;
    return (int64_t)((value ^ sign) - sign);
}

static bool note_prefix(struct x86 *x86, int byte)
{
    x86->narrow |= byte == 0x66;
    x86->short_address |= byte == 0x67;
    x86->thread_local |= byte == 0x64 || byte == 0x65;
    if (byte == 0xf2 || byte == 0xf3)
        x86->prefix = byte == 0xf2 ? X86_F2 : X86_F3;
    else if (byte == 0x66 && x86->prefix == X86_PLAIN)
        x86->prefix = X86_66;
    return (byte >= 0x64 && byte <= 0x67) || (byte & 0xe7) == 0x26 || byte == 0xf0 ||
           byte == 0xf2 || byte == 0xf3;
}

static void note_rex(struct x86 *x86, int bits)
{
    x86->wide = bits & 8;
    if (x86->word_size == 4)
        return;
    x86->reg_high = (bits & 4) << 1;
    x86->index_high = (bits & 2) << 2;
    x86->base_high = (bits & 1) << 3;
}

static void read_prefixes(struct reader *reader, struct x86 *x86)
{
    int rex = 0;
    for (; reader->at < LONGEST_INSTRUCTION; reader->at++) {
        int byte = peek(reader, 0);
        if (x86->word_size == 8 && byte >> 4 == 4)
            rex = byte;
        else if (note_prefix(x86, byte))
            rex = 0;
        else
            break;
    }
    note_rex(x86, rex);
}

/* VEX, XOP and EVEX lay their first two bytes out alike. */
static void note_vector_prefix(struct x86 *x86, enum x86_form form, int first, int second)
{
    x86->form = form;
    x86->map = first & (form == X86_EVEX ? 7 : 31);
    note_rex(x86, (~first >> 5 & 7) | (second >> 4 & 8));
    x86->length = second >> 2 & 1;
    x86->prefix = 1 << (second & 3);
}

static void read_evex(struct reader *reader, struct x86 *x86)
{
    int first = take(reader), second = take(reader), third = take(reader);
    note_vector_prefix(x86, X86_EVEX, first, second);
    x86->length = third >> 5 & 3;
    x86->rounds = third & 0x10;
    x86->uses_apx = x86->word_size == 8 && (first & 8 || !(second & 4) || x86->map == 4);
}

static void read_opcode(struct reader *reader, struct x86 *x86)
{
    int byte = take(reader), next = peek(reader, 0);
    /* In 32-bit code these escapes are older instructions, unless a register operand follows. */
    bool escapes = x86->word_size == 8 || next >= 0xc0;
    if (byte == 0x0f) {
        x86->map = next == 0x38 ? 2 : next == 0x3a ? 3 : 1;
        reader->at += x86->map > 1;
    } else if (byte == 0xc5 && escapes) {
        note_vector_prefix(x86, X86_VEX, (next & 0x80) | 0x61, take(reader) & 0x7f);
    } else if ((byte == 0xc4 && escapes) || (byte == 0x8f && (next & 31) >= 8)) {
        reader->at++;
        note_vector_prefix(x86, byte == 0xc4 ? X86_VEX : X86_XOP, next, take(reader));
    } else if (byte == 0x62 && escapes) {
        read_evex(reader, x86);
    } else if (byte == 0xd5 && x86->word_size == 8) {
        x86->uses_apx = true;
        x86->map = next >> 7;
        note_rex(x86, take(reader));
    } else {
        reader->at--;
    }
    x86->opcode = take(reader);
}

/* One letter for each opcode of the first two maps. Capitals and `m` have a ModRM byte. The
 * immediate is of one byte (b), two (w), three (e), the operand's size up to four (z) or without
 * limit (v), a branch distance (j), an address (a) or a far pointer (p). */
static char layout_of(const struct x86 *x86)
{
    static const char layouts[2][257] = {
        "mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz.."
        "..................................mm....zZbB....bbbbbbbbbbbbbbbb"
        "BZBBmmmmmmmmmmmm..........p.....aaaa....bz......bbbbbbbbvvvvvvvv"
        "BBw.mmBZe.w..b..mmmmbb..mmmmmmmmbbbbbbbbjjpb..........BZ......mm",
        "mmmm.........m.Bmmmmmmmmmmmmmmmmmmmm....mmmmmmmm................"
        "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
        "jjjjjjjjjjjjjjjjmmmmmmmmmmmmmmmm...mBmmm...mBmmmmmmmmmmmmmBmmmmm"
        "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"};
    if (x86->map == 3 || x86->map == 8)
        return 'B';
    if (x86->map > 1)
        return x86->map == 10 ? 'Z' : 'm';
    bool sse4a = x86->form == X86_LEGACY && x86->prefix & (X86_66 | X86_F2);
    return x86->map == 1 && x86->opcode == 0x78 && sse4a ? 'W' : layouts[x86->map][x86->opcode];
}

static size_t immediate_size(const struct x86 *x86, char layout)
{
    size_t operand = x86->narrow && !x86->wide ? 2 : 4;
    /* Of this group only `test` has one. */
    if (x86->map == 0 && (x86->opcode & 0xfe) == 0xf6 && x86->reg > 1)
        return 0;
    switch (layout | 0x20) {
    case 'b':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
        return operand;
    case 'v':
        return x86->wide ? 8 : operand;
    case 'j':
        return x86->word_size == 8 ? 4 : operand;
    case 'a':
        return x86->word_size >> x86->short_address;
    case 'p':
        return operand + 2;
    default:
        return 0;
    }
}

/* Returns whether the address counts from the next instruction. */
static bool read_memory_operand(struct reader *reader, struct x86 *x86)
{
    struct operand *memory = &x86->memory;
    int base = x86->rm;
    *memory = (struct operand){OPERAND_MEMORY, .scale = 1, .thread_local = x86->thread_local};
    if (x86->word_size == 4 && x86->short_address) {
        reader->at += x86->mod == 0 && base == 6 ? 2 : x86->mod;
        return false;
    }
    if (base == 4) {
        int sib = take(reader), index = (sib >> 3 & 7) | x86->index_high;
        memory->index = index == 4 ? REGISTER_NONE : index + 1;
        memory->scale = 1 << (sib >> 6);
        base = sib & 7;
    }
    bool absolute = x86->mod == 0 && base == 5;
    memory->base = absolute ? REGISTER_NONE : (base | x86->base_high) + 1;
    x86->short_displacement = x86->mod == 1;
    memory->number = take_signed(reader, absolute || x86->mod == 2 ? 4 : x86->mod);
    return absolute && x86->rm == 5 && x86->word_size == 8;
}

static bool read_modrm(struct reader *reader, struct x86 *x86)
{
    int modrm = take(reader);
    bool control_register = x86->form == X86_LEGACY && x86->map == 1 && x86->opcode >> 2 == 8;
    x86->has_modrm = true;
    x86->mod = control_register ? 3 : modrm >> 6;
    x86->reg = modrm >> 3 & 7;
    x86->rm = modrm & 7;
    return x86->mod != 3 && read_memory_operand(reader, x86);
}

bool x86_parse(const struct code *code, size_t word_size, struct x86 *x86)
{
    struct reader reader = {code, 0};
    *x86 = (struct x86){.word_size = word_size, .prefix = X86_PLAIN};
    read_prefixes(&reader, x86);
    read_opcode(&reader, x86);
    char layout = layout_of(x86);
    bool relative = (layout == 'm' || (layout >= 'A' && layout <= 'Z')) && read_modrm(&reader, x86);
    x86->immediate = take_signed(&reader, immediate_size(x86, layout));
    x86->size = reader.at;
    if (relative)
        x86->memory.number += code->address + x86->size;
    if (layout == 'a')
        x86->memory = (struct operand){OPERAND_MEMORY, .number = x86->immediate,
                                       .thread_local = x86->thread_local};
    return x86->size <= MIN(code->size, LONGEST_INSTRUCTION);
}
