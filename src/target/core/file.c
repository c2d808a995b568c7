/* libelf refuses a table of segments that is cut short, and takes their number from a section that
 * the kernel writes last. So the headers are read here. */
#include "target/core/file.h"

#include <byteswap.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "target/core/refusal.h"

/* Twice the largest vm.max_map_count that distributions set. */
enum { SEGMENT_LIMIT = 1 << 21, BATCH = 256 };

#define MEMBER(bytes, wide, type, member)                                                          \
    ((wide) ? core_number((bytes) + offsetof(Elf64_##type, member),                                \
                          sizeof((Elf64_##type *)0)->member)                                       \
            : core_number((bytes) + offsetof(Elf32_##type, member),                                \
                          sizeof((Elf32_##type *)0)->member))

struct table {
    bool wide;
    uint64_t offset, count, entry_size;
};

uint64_t core_number(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

bool core_file_read(const struct core_file *file, uint64_t offset, void *bytes, size_t size)
{
    return offset <= file->size && pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static int locate(const void *address, const void *candidate)
{
    const struct core_segment *segment = candidate;
    return *(const uint64_t *)address < segment->start ? -1
                                                       : *(const uint64_t *)address >= segment->end;
}

const struct core_segment *core_file_segment(const struct core_file *file, uint64_t address)
{
    return file->memory.count ? bsearch(&address, file->memory.at, file->memory.count,
                                        sizeof *file->memory.at, locate)
                              : NULL;
}

bool core_file_read_memory(const struct core_file *file, uint64_t address, void *bytes, size_t size)
{
    const struct core_segment *segment = core_file_segment(file, address);
    uint64_t within = segment ? address - segment->start : 0;
    return segment && within <= segment->stored && size <= segment->stored - within &&
           core_file_read(file, segment->offset + within, bytes, size);
}

bool core_file_refuse_truncated(const struct core_file *file, struct error *error)
{
    SCRATCH_ARENA(scratch);
    return error_set(error,
                     "%s is truncated: it ends after %s, before its list of threads. ulimit -c, a "
                     "full disk or an unfinished copy does that",
                     file->path, text_size(&scratch, file->size));
}

/* With PN_XNUM the number is in the first section's header. Where that is lost, the kernel's notes
 * follow the table. */
static uint64_t count_many(const struct core_file *file, const struct table *table,
                           uint64_t sections)
{
    unsigned char bytes[sizeof(Elf64_Shdr)] = {0};
    if (sections && core_file_read(file, sections, bytes,
                                   table->wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)))
        return MEMBER(bytes, table->wide, Shdr, sh_info);
    core_file_read(file, table->offset, bytes, table->entry_size);
    uint64_t notes = MEMBER(bytes, table->wide, Phdr, p_offset);
    return notes > file->size ? PN_XNUM : (notes - MIN(notes, table->offset)) / table->entry_size;
}

static bool read_header(struct core_file *file, struct table *table, struct error *error)
{
    SCRATCH_ARENA(scratch);
    unsigned char bytes[sizeof(Elf64_Ehdr)] = {0};
    if (!core_file_read(file, 0, bytes, MIN(file->size, sizeof bytes)))
        return error_set(error, "cannot read %s: %m", file->path);
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return core_refuse_other_data(file->path, error);
    if (file->size < sizeof bytes)
        return core_file_refuse_truncated(file, error);
    bool wide = bytes[EI_CLASS] == ELFCLASS64, swapped = bytes[EI_DATA] == ELFDATA2MSB;
    uint16_t type = MEMBER(bytes, wide, Ehdr, e_type),
             machine = MEMBER(bytes, wide, Ehdr, e_machine);
    if ((swapped ? bswap_16(type) : type) != ET_CORE)
        return error_set(error,
                         "%s is a program or a library, not a core file; the core comes first: "
                         "cudiag --core=FILE [PROGRAM]",
                         file->path);
    machine = swapped ? bswap_16(machine) : machine;
    file->arch = swapped ? NULL : arch_find(machine, wide ? 64 : 32);
    if (!file->arch || !file->arch->runs_here || !file->arch->dump_format)
        return error_set(error, "%s is a core from another CPU, %s; read it on such a machine",
                         file->path, arch_describe(&scratch, machine, wide ? 64 : 32));
    *table =
        (struct table){wide, MEMBER(bytes, wide, Ehdr, e_phoff), MEMBER(bytes, wide, Ehdr, e_phnum),
                       wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)};
    if (table->count == PN_XNUM)
        table->count = count_many(file, table, MEMBER(bytes, wide, Ehdr, e_shoff));
    if (MEMBER(bytes, wide, Ehdr, e_phentsize) != table->entry_size)
        return error_set(error, "%s is damaged: its ELF header is invalid", file->path);
    return table->count <= SEGMENT_LIMIT ||
           error_set(error, "%s has more than %d segments", file->path, SEGMENT_LIMIT);
}

static void add_segment(struct arena *arena, struct core_file *file, bool wide,
                        const unsigned char *bytes)
{
    uint64_t type = MEMBER(bytes, wide, Phdr, p_type), start = MEMBER(bytes, wide, Phdr, p_vaddr);
    struct core_segment segment = {
        start, start + MEMBER(bytes, wide, Phdr, p_memsz), MEMBER(bytes, wide, Phdr, p_offset),
        MEMBER(bytes, wide, Phdr, p_filesz), MEMBER(bytes, wide, Phdr, p_flags)};
    const struct core_segment *last = vec_last(&file->memory);
    if (segment.offset > INT64_MAX / 2 || segment.stored > INT64_MAX / 2)
        return;
    if (segment.stored)
        file->full_size = MAX(file->full_size, segment.offset + segment.stored);
    if (type == PT_NOTE) {
        vec_add(arena, &file->notes, segment);
    } else if (type == PT_LOAD && segment.start < segment.end && (!last || last->end <= start)) {
        /* The kernel aligns each to a page. */
        file->by_debugger |= MEMBER(bytes, wide, Phdr, p_align) == 1;
        vec_add(arena, &file->memory, segment);
    }
}

static bool read_table(struct arena *arena, struct core_file *file, const struct table *table)
{
    unsigned char bytes[BATCH * sizeof(Elf64_Phdr)];
    for (uint64_t done = 0, count; done < table->count; done += count) {
        count = MIN(table->count - done, BATCH);
        if (!core_file_read(file, table->offset + done * table->entry_size, bytes,
                            count * table->entry_size))
            return false;
        for (uint64_t i = 0; i < count; i++)
            add_segment(arena, file, table->wide, bytes + i * table->entry_size);
    }
    return true;
}

bool core_file_load(struct arena *arena, struct core_file *file, struct error *error)
{
    struct stat status;
    struct table table = {0};
    if (fstat(file->fd, &status))
        return error_set(error, "cannot read %s: %m", file->path);
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return core_refuse_kind(file->path, &status, error);
    file->size = file->full_size = status.st_size;
    file->time_ns = (int64_t)((uint64_t)status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec);
    return read_header(file, &table, error) &&
           (read_table(arena, file, &table) || core_file_refuse_truncated(file, error));
}
