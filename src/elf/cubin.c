/* Up to ELF ABI 7, the header of a cubin says everything. ABI 8 came with CUDA 12.8 for sm_100 and
 * later, and with 13.0 for all; it has moved the toolkit and the suffix into sections. */
#include "elf/cubin.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { ABI_WITH_NOTES = 8, FIRST_GPU_WITH_NOTES = 100, PTX_HEAD = 4096, WORD = 16 };
enum { OLD_ARCHITECTURE_FLAG = 0x800, ARCHITECTURE_FLAG = 0x8, TOOLKIT_LIMIT = 1000 };
enum { SHT_CUDA_COMPAT = 0x70000086, FORMAT_WITH_SIZE = 4, ATTRIBUTE_ARCHITECTURE = 9 };

/* Copies what follows a mark, padded with zeros. */
static bool read_after(const unsigned char *bytes, size_t size, const char *mark, char word[WORD])
{
    const unsigned char *found = memmem(bytes, size, mark, strlen(mark));
    memset(word, 0, WORD);
    if (found) {
        found += strlen(mark);
        memcpy(word, found, MIN(WORD - 1, (size_t)(bytes + size - found)));
    }
    return found != NULL;
}

/* "100a" */
static struct gpu_target target_named(const char *word)
{
    char *suffix;
    unsigned long capability = strtoul(word, &suffix, 10);
    return (struct gpu_target){.capability = (int)MIN(capability, CAPABILITY_LIMIT),
                               .variant = *suffix == 'a'   ? VARIANT_ARCHITECTURE
                                          : *suffix == 'f' ? VARIANT_FAMILY
                                                           : VARIANT_PLAIN};
}

bool ptx_read(const unsigned char *bytes, size_t size, struct gpu_target *target)
{
    char word[WORD];
    size = strnlen((const char *)bytes, MIN(size, PTX_HEAD));
    read_after(bytes, size, ".target sm_", word);
    *target = target_named(word);
    read_after(bytes, size, ".version ", word);
    target->ptx_version = cuda_version_parse(word, 10, 1);
    return target->capability && target->ptx_version;
}

static Elf64_Ehdr header_of(const unsigned char *bytes, size_t size)
{
    Elf64_Ehdr header = {.e_type = ET_NONE};
    memcpy(&header, bytes, MIN(size, sizeof header));
    return header;
}

static bool lies_within(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static bool read_section(const unsigned char *bytes, size_t size, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header = header_of(bytes, size);
    if (index >= header.e_shnum ||
        !lies_within(header.e_shoff, (index + 1) * sizeof *section, size))
        return false;
    memcpy(section, bytes + header.e_shoff + index * sizeof *section, sizeof *section);
    return true;
}

/* Each attribute has a format, a name, and two bytes of value or of size. */
static bool has_architecture_attribute(const unsigned char *bytes, size_t size)
{
    Elf64_Shdr section = {.sh_type = SHT_NULL};
    for (size_t i = 0; section.sh_type != SHT_CUDA_COMPAT; i++)
        if (!read_section(bytes, size, i, &section))
            return false;
    if (!lies_within(section.sh_offset, section.sh_size, size))
        return false;
    for (size_t at = 0; at + 4 <= section.sh_size;) {
        const unsigned char *attribute = bytes + section.sh_offset + at;
        if (attribute[1] == ATTRIBUTE_ARCHITECTURE)
            return attribute[2];
        at += 4 + (attribute[0] == FORMAT_WITH_SIZE ? attribute[2] | attribute[3] << 8 : 0);
    }
    return false;
}

/* Only the tool's command line, in .note.nv.tkinfo, tells sm_100f from sm_100. It also serves where
 * the table of sections, which comes last, was not copied. */
static enum variant variant_of(const unsigned char *bytes, size_t size, int capability)
{
    char word[WORD];
    if (header_of(bytes, size).e_flags & ARCHITECTURE_FLAG ||
        has_architecture_attribute(bytes, size))
        return VARIANT_ARCHITECTURE;
    read_after(bytes, size, "-arch sm_", word);
    return target_named(word).capability == capability ? target_named(word).variant : VARIANT_PLAIN;
}

/* A toolkit is written as 10 * major + minor. */
static int toolkit_of(uint32_t number)
{
    return number < TOOLKIT_LIMIT ? (int)(number / 10 * 1000 + number % 10 * 10) : 0;
}

/* .note.nv.cuinfo is found by its type and owner. It has the toolkit from its version 2 on. */
static int toolkit_in_note(const unsigned char *bytes, size_t size)
{
    static const char mark[] = "\xe8\3\0\0NVIDIA Corp";
    struct {
        uint16_t version, virtual_capability;
        uint32_t toolkit;
    } note;
    const unsigned char *found = memmem(bytes, size, mark, sizeof mark);
    if (!found || !lies_within(found - bytes, sizeof mark + sizeof note, size))
        return 0;
    memcpy(&note, found + sizeof mark, sizeof note);
    return note.version >= 2 ? toolkit_of(note.toolkit) : 0;
}

int cubin_first_toolkit(int abi, int capability)
{
    if (abi < ABI_WITH_NOTES)
        return 0;
    return abi == ABI_WITH_NOTES && capability >= FIRST_GPU_WITH_NOTES ? 12080 : 13000;
}

bool cubin_read(const unsigned char *bytes, size_t size, struct gpu_target *target)
{
    Elf64_Ehdr header = header_of(bytes, size);
    int abi = header.e_ident[EI_ABIVERSION];
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_CUDA)
        return false;
    if (abi < ABI_WITH_NOTES) {
        *target = (struct gpu_target){.capability = (int)(header.e_flags & 0xff),
                                      .toolkit = toolkit_of(header.e_version)};
        if (header.e_flags & OLD_ARCHITECTURE_FLAG)
            target->variant = VARIANT_ARCHITECTURE;
        return true;
    }
    int capability = (int)(header.e_flags >> 8 & 0xff), noted = toolkit_in_note(bytes, size);
    *target = (struct gpu_target){.capability = capability,
                                  .variant = variant_of(bytes, size, capability),
                                  .toolkit = noted ? noted : cubin_first_toolkit(abi, capability)};
    return true;
}

bool cubin_is_damaged(const unsigned char *bytes, size_t size, bool is_whole)
{
    Elf64_Ehdr header = header_of(bytes, size);
    Elf64_Shdr names;
    if (header.e_ident[EI_CLASS] == ELFCLASS32)
        return false;
    if (size < sizeof header || !lies_within(header.e_shoff, header.e_shnum * sizeof names, size) ||
        !lies_within(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), size))
        return is_whole;
    return read_section(bytes, size, header.e_shstrndx, &names) && names.sh_type != SHT_STRTAB;
}
