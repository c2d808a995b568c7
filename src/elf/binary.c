/* Opens ELF files with libelf, and finds things in them as the loader would: by segment. */
#include "elf/binary.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"

bool binary_open(struct binary *binary, const char *path, const struct root *root)
{
    *binary = (struct binary){.root = root};
    struct stat status;
    AUTO_CLOSE int fd = path ? root_open(root, path) : -1;
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode))
        return false;
    elf_version(EV_CURRENT);
    binary->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(binary->elf) != ELF_K_ELF || !gelf_getehdr(binary->elf, &binary->header) ||
        elf_cntl(binary->elf, ELF_C_FDREAD)) {
        binary_close(binary);
        return false;
    }
    binary->bytes = (const unsigned char *)elf_rawfile(binary->elf, &binary->size);
    binary->word_size = gelf_getclass(binary->elf) == ELFCLASS32 ? 4 : 8;
    binary->arch = arch_find(binary->header.e_machine, 8 * (int)binary->word_size);
    if (elf_getphdrnum(binary->elf, &binary->segment_count))
        binary->segment_count = 0;
    return true;
}

void binary_close(struct binary *binary)
{
    elf_end(binary->elf);
    *binary = (struct binary){0};
}

bool binary_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment)
{
    for (size_t i = 0; i < binary->segment_count; i++)
        if (gelf_getphdr(binary->elf, (int)i, segment) && segment->p_type == type)
            return true;
    return false;
}

Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(binary->elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, header) &&
            text_equal(elf_strptr(binary->elf, names, header->sh_name), name))
            return section;
    return NULL;
}

const char *binary_interpreter(const struct binary *binary)
{
    GElf_Phdr segment;
    if (!binary_segment(binary, PT_INTERP, &segment) || segment.p_offset >= binary->size)
        return NULL;
    const char *path = (const char *)binary->bytes + segment.p_offset;
    return memchr(path, 0, MIN(segment.p_filesz, binary->size - segment.p_offset)) ? path : NULL;
}

const unsigned char *binary_bytes_at(const struct binary *binary, uint64_t address, size_t *size)
{
    GElf_Phdr segment;
    for (size_t i = 0; i < binary->segment_count; i++) {
        if (!gelf_getphdr(binary->elf, (int)i, &segment) || segment.p_type != PT_LOAD ||
            segment.p_offset > binary->size)
            continue;
        uint64_t within = address - segment.p_vaddr;
        uint64_t present = MIN(segment.p_filesz, binary->size - segment.p_offset);
        if (within < present) {
            *size = present - within;
            return binary->bytes + segment.p_offset + within;
        }
    }
    *size = 0;
    return NULL;
}

Elf_Data *binary_table_at(const struct binary *binary, uint64_t address, size_t size, Elf_Type type)
{
    size_t present, entry = gelf_fsize(binary->elf, type, 1, EV_CURRENT);
    const unsigned char *bytes = binary_bytes_at(binary, address, &present);
    size = MIN(size, present);
    if (!bytes || !entry || size < entry)
        return NULL;
    return elf_getdata_rawchunk(binary->elf, bytes - binary->bytes, size - size % entry, type);
}
