/* Opens ELF files with libelf, and finds things in them as the loader would: by segment. */
#include "elf/binary.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"

enum { CONSTANTS_LIMIT = 64 << 20 };

static bool map_whole(struct binary *binary, int fd)
{
    elf_version(EV_CURRENT);
    binary->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    return elf_kind(binary->elf) == ELF_K_ELF && gelf_getehdr(binary->elf, &binary->header) &&
           elf_cntl(binary->elf, ELF_C_FDREAD) == 0;
}

static bool map_excerpt(struct binary *binary, int fd)
{
    binary->elf = excerpt_open(&binary->excerpt, fd, EXCERPT_LOADING);
    binary->header = binary->excerpt.header;
    return binary->elf != NULL;
}

bool binary_open(struct binary *binary, const char *path, const struct root *root)
{
    *binary = (struct binary){.root = root};
    struct stat status;
    AUTO_CLOSE int fd = path ? root_open(root, path) : -1;
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode))
        return false;
    binary->file_size = status.st_size;
    if (!(excerpt_is_needed(binary->file_size) ? map_excerpt(binary, fd) : map_whole(binary, fd))) {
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
    excerpt_close(&binary->excerpt);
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

bool binary_holds_text(const struct binary *binary, const char *text)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, ".rodata", &header), NULL);
    return data && data->d_buf && data->d_size < CONSTANTS_LIMIT &&
           memmem(data->d_buf, data->d_size, text, strlen(text));
}

/* As much of a PT_LOAD or PT_INTERP as the file has. */
static const unsigned char *segment_bytes(const struct binary *binary, const GElf_Phdr *segment,
                                          uint64_t *size)
{
    uint64_t at = MIN(segment->p_offset, binary->file_size);
    *size = MIN(segment->p_filesz, binary->file_size - at);
    at = binary->excerpt.bytes ? excerpt_position(&binary->excerpt, at, *size)
                               : MIN(at, binary->size);
    *size = MIN(*size, binary->size - at);
    return binary->bytes + at;
}

const char *binary_interpreter(const struct binary *binary)
{
    GElf_Phdr segment;
    uint64_t size;
    if (!binary_segment(binary, PT_INTERP, &segment))
        return NULL;
    const char *path = (const char *)segment_bytes(binary, &segment, &size);
    return memchr(path, 0, size) ? path : NULL;
}

/* patchelf can leave a table lying across segments that adjoin in memory and in the file. */
static uint64_t with_adjoining(const struct binary *binary, size_t index, uint64_t address,
                               const unsigned char *bytes, uint64_t size)
{
    GElf_Phdr segment;
    while (++index < binary->segment_count && gelf_getphdr(binary->elf, (int)index, &segment)) {
        uint64_t more;
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_vaddr != address + size ||
            segment_bytes(binary, &segment, &more) != bytes + size)
            break;
        size += more;
    }
    return size;
}

const unsigned char *binary_bytes_at(const struct binary *binary, uint64_t address, size_t *size)
{
    GElf_Phdr segment;
    for (size_t i = 0; i < binary->segment_count; i++) {
        if (!gelf_getphdr(binary->elf, (int)i, &segment) || segment.p_type != PT_LOAD)
            continue;
        uint64_t within = address - segment.p_vaddr, present;
        const unsigned char *bytes = segment_bytes(binary, &segment, &present);
        if (within < present) {
            *size = with_adjoining(binary, i, segment.p_vaddr, bytes, present) - within;
            return bytes + within;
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
