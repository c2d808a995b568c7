/* Chooses whole pages of the file, maps them without the gaps, and corrects the offsets in a
 * private copy of the headers. */
#include "elf/excerpt.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { SMALL_FILE = 4 << 20, SMALL_SECTION = 256 << 10 };
/* So much of the limit, as a divisor, must stay free for the rest of the diagnosis. */
enum { SPARE_AFTER_SYMBOLS = 32, SPARE_AFTER_DETAILS = 4 };

struct selection {
    struct excerpt *excerpt;
    Elf *elf; /* reads with pread, and maps nothing */
    int fd;
    uint64_t file_size, cost;
};

static uint64_t address_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

bool excerpt_is_needed(uint64_t file_size)
{
    return file_size > SMALL_FILE && address_limit() != RLIM_INFINITY;
}

static void *reserve(uint64_t size)
{
    void *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room == MAP_FAILED ? NULL : room;
}

static bool has_room(uint64_t size)
{
    void *room = reserve(size);
    return room && munmap(room, size) == 0;
}

static void keep(struct selection *selection, uint64_t offset, uint64_t size)
{
    if (!size || offset >= selection->file_size)
        return;
    uint64_t start = offset - offset % getpagesize();
    uint64_t end = MIN(offset + MIN(size, selection->file_size), selection->file_size);
    vec_add(&selection->excerpt->arena, &selection->excerpt->parts, {start, end - start, 0});
    selection->cost += end - start;
}

static void keep_headers(struct selection *selection, size_t sections, bool with_segments)
{
    const GElf_Ehdr *header = &selection->excerpt->header;
    GElf_Phdr segment;
    keep(selection, 0, sizeof *header);
    keep(selection, header->e_phoff,
         gelf_fsize(selection->elf, ELF_T_PHDR, header->e_phnum, EV_CURRENT));
    keep(selection, header->e_shoff, gelf_fsize(selection->elf, ELF_T_SHDR, sections, EV_CURRENT));
    for (int i = 0; with_segments && gelf_getphdr(selection->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD || segment.p_type == PT_INTERP)
            keep(selection, segment.p_offset, segment.p_filesz);
}

static bool names_symbols(const GElf_Shdr *section)
{
    return section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM ||
           section->sh_type == SHT_STRTAB;
}

/* Variables' locations, macros and indexes of names are most of the rest, and are never read. */
static bool is_detail(const char *name, uint64_t size, enum excerpt_use use)
{
    static const char *const details[] = {".eh_frame",
                                          ".gnu_debugdata",
                                          ".debug_frame",
                                          ".debug_info",
                                          ".debug_abbrev",
                                          ".debug_line",
                                          ".debug_str",
                                          ".debug_addr",
                                          ".debug_aranges",
                                          ".debug_ranges",
                                          ".debug_rnglists",
                                          ".zdebug_",
                                          NULL};
    if (use == EXCERPT_NAMING)
        return text_starts_any(name, details);
    /* It names the compiler, which is not worth much room. */
    return text_equal(name, ".debug_str") && size < address_limit() / SPARE_AFTER_SYMBOLS;
}

/* libdw unpacks a compressed section on the heap. */
static uint64_t unpacked_size(const struct selection *selection, const GElf_Shdr *section)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
    } header;
    if (!(section->sh_flags & SHF_COMPRESSED) ||
        pread(selection->fd, &header, sizeof header, (off_t)section->sh_offset) != sizeof header)
        return 0;
    return gelf_getclass(selection->elf) == ELFCLASS32 ? header.narrow.ch_size
                                                       : header.wide.ch_size;
}

static int by_priority(const void *a, const void *b)
{
    const GElf_Shdr *first = a, *second = b;
    int symbols = names_symbols(second) - names_symbols(first);
    return symbols ? symbols
                   : (first->sh_size > second->sh_size) - (first->sh_size < second->sh_size);
}

static void keep_sections(struct selection *selection, enum excerpt_use use)
{
    struct VEC(GElf_Shdr) wanted = {0};
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(selection->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(selection->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            (header.sh_size <= SMALL_SECTION || names_symbols(&header) ||
             is_detail(elf_strptr(selection->elf, names, header.sh_name), header.sh_size, use)))
            vec_add(&selection->excerpt->arena, &wanted, header);
    if (wanted.count)
        qsort(wanted.at, wanted.count, sizeof *wanted.at, by_priority);
    vec_each (it, &wanted) {
        uint64_t unpacked = use == EXCERPT_NAMING ? unpacked_size(selection, it) : 0;
        uint64_t spare =
            address_limit() / (names_symbols(it) ? SPARE_AFTER_SYMBOLS : SPARE_AFTER_DETAILS);
        if (it->sh_size + unpacked > SMALL_SECTION &&
            !has_room(selection->cost + it->sh_size + unpacked + spare))
            continue;
        keep(selection, it->sh_offset, it->sh_size);
        selection->cost += unpacked;
    }
}

static int by_offset(const void *a, const void *b)
{
    const struct excerpt_part *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static void join_parts(struct excerpt *excerpt)
{
    struct excerpt_part *last = excerpt->parts.at;
    qsort(last, excerpt->parts.count, sizeof *last, by_offset);
    vec_each (part, &excerpt->parts) {
        uint64_t pages = roundup(last->size, getpagesize());
        if (part->offset <= last->offset + pages) {
            last->size = MAX(last->size, part->offset + part->size - last->offset);
        } else {
            last[1] = (struct excerpt_part){part->offset, part->size, last->position + pages};
            last++;
        }
    }
    excerpt->parts.count = last + 1 - excerpt->parts.at;
    excerpt->size = last->position + last->size;
}

static bool map_parts(struct excerpt *excerpt, int fd)
{
    if (!(excerpt->bytes = reserve(excerpt->size)))
        return false;
    vec_each (part, &excerpt->parts)
        if (mmap(excerpt->bytes + part->position, part->size, PROT_READ, MAP_PRIVATE | MAP_FIXED,
                 fd, (off_t)part->offset) == MAP_FAILED)
            return false;
    return true;
}

uint64_t excerpt_position(const struct excerpt *excerpt, uint64_t offset, uint64_t size)
{
    vec_each (part, &excerpt->parts)
        if (offset >= part->offset && size <= part->size &&
            offset - part->offset <= part->size - size)
            return part->position + offset - part->offset;
    return excerpt->size;
}

static bool make_writable(const struct excerpt *excerpt, uint64_t position, uint64_t size)
{
    uint64_t within = position % getpagesize();
    return position < excerpt->size &&
           mprotect(excerpt->bytes + position - within, within + size, PROT_READ | PROT_WRITE) == 0;
}

/* Sets a member of the Ehdr or Shdr at `at`, in the file's class. */
#define SET_MEMBER(wide, at, type, member, value)                                                  \
    ((wide) ? memcpy((at) + offsetof(Elf64_##type, member),                                        \
                     &(__typeof__(((Elf64_##type *)0)->member)){value},                            \
                     sizeof((Elf64_##type *)0)->member)                                            \
            : memcpy((at) + offsetof(Elf32_##type, member), &(uint32_t){value}, sizeof(uint32_t)))

static bool move_headers(const struct selection *selection, size_t sections)
{
    const struct excerpt *excerpt = selection->excerpt;
    const GElf_Ehdr *header = &excerpt->header;
    bool wide = gelf_getclass(selection->elf) == ELFCLASS64;
    size_t entry = gelf_fsize(selection->elf, ELF_T_SHDR, 1, EV_CURRENT);
    uint64_t table = excerpt_position(excerpt, header->e_shoff, sections * entry);
    GElf_Shdr section;
    if (!make_writable(excerpt, 0, sizeof *header) ||
        (sections && !make_writable(excerpt, table, sections * entry)))
        return false;
    SET_MEMBER(wide, excerpt->bytes, Ehdr, e_phoff, excerpt_position(excerpt, header->e_phoff, 1));
    SET_MEMBER(wide, excerpt->bytes, Ehdr, e_shoff, sections ? table : excerpt->size);
    for (size_t i = 1; i < sections && gelf_getshdr(elf_getscn(selection->elf, i), &section); i++) {
        char *at = excerpt->bytes + table + i * entry;
        uint64_t position = excerpt_position(excerpt, section.sh_offset, section.sh_size);
        SET_MEMBER(wide, at, Shdr, sh_offset, position);
        if (position == excerpt->size)
            SET_MEMBER(wide, at, Shdr, sh_type, SHT_NOBITS);
    }
    return true;
}

static bool make(struct selection *selection, enum excerpt_use use)
{
    const int byte_order = BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
    const GElf_Ehdr *header = gelf_getehdr(selection->elf, &selection->excerpt->header);
    size_t sections;
    /* libdw would relocate an object file in place. */
    if (!header || header->e_ident[EI_DATA] != byte_order ||
        (use == EXCERPT_NAMING && header->e_type == ET_REL) ||
        elf_getshdrnum(selection->elf, &sections))
        return false;
    keep_headers(selection, sections, use == EXCERPT_LOADING || !sections);
    keep_sections(selection, use);
    join_parts(selection->excerpt);
    return map_parts(selection->excerpt, selection->fd) && move_headers(selection, sections);
}

Elf *excerpt_open(struct excerpt *excerpt, int fd, enum excerpt_use use)
{
    struct stat status;
    *excerpt = (struct excerpt){0};
    if (fstat(fd, &status))
        return NULL;
    elf_version(EV_CURRENT);
    struct selection selection = {excerpt, elf_begin(fd, ELF_C_READ, NULL), fd, status.st_size, 0};
    Elf *elf = make(&selection, use) ? elf_memory(excerpt->bytes, excerpt->size) : NULL;
    elf_end(selection.elf);
    if (!elf)
        excerpt_close(excerpt);
    return elf;
}

void excerpt_close(struct excerpt *excerpt)
{
    if (excerpt->bytes)
        munmap(excerpt->bytes, excerpt->size);
    arena_free(&excerpt->arena);
    *excerpt = (struct excerpt){0};
}
