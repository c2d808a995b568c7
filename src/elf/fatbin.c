/* NVIDIA does not document this format; the tests hold the reader against cuobjdump. Each entry's
 * header gives its target and version in the clear, so nothing has to be decompressed. */
#include "elf/fatbin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FATBIN_MAGIC 0xba55ed50U

enum { KIND_PTX = 1, KIND_CUBIN = 2, ALIGNMENT = 8, CAPABILITY_LIMIT = 10000 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ZLIB = 0x1000 };
enum { FLAG_ARCHITECTURE = 0x100000, FLAG_FAMILY = 0x200000 };
enum { TARGET_LIMIT = 64, GROUP_LIMIT = 256, PTX_HEAD = 4096 };
/* A cubin below the first size has no kernel, and one above the second has some. */
enum { SMALLEST_WITH_KERNEL = 2000, LARGEST_WITHOUT_KERNEL = 8192 };
enum { CUBIN_ABI_WITH_SECOND_BYTE = 8, CUBIN_OLD_ARCHITECTURE_FLAG = 0x800 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, options;
    uint16_t minor, major;
    uint32_t capability, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
};

struct fatbin {
    struct gpu_target targets[TARGET_LIMIT];
    size_t count;
    bool has_no_kernel;
};

/* What follows a directive near the top of a PTX text, in `word`. */
static bool read_directive(const unsigned char *text, size_t size, const char *directive,
                           char word[16])
{
    size = strnlen((const char *)text, MIN(size, PTX_HEAD));
    const unsigned char *found = memmem(text, size, directive, strlen(directive));
    memset(word, 0, 16);
    if (found) {
        found += strlen(directive);
        memcpy(word, found, MIN(15, (size_t)(text + size - found)));
    }
    return found != NULL;
}

static int ptx_version_of(const unsigned char *text, size_t size)
{
    char word[16];
    return read_directive(text, size, ".version ", word) ? cuda_version_parse(word, 10, 1) : 0;
}

/* The link step, and a source file without kernels, each leave a fatbin that nothing is ever
 * launched from. Its targets need not be those of the real code. */
static bool lacks_kernels(const struct entry_header *entry, const unsigned char *cubin, size_t size)
{
    if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD | FLAG_ZLIB))
        return entry->unpacked_size && entry->unpacked_size < SMALLEST_WITH_KERNEL;
    return size == entry->size && size < LARGEST_WITHOUT_KERNEL &&
           !memmem(cubin, size, ".text.", strlen(".text."));
}

static void add_entry(struct fatbin *fatbin, const struct entry_header *entry,
                      const unsigned char *payload, size_t size)
{
    struct gpu_target target = {.capability = (int)entry->capability,
                                .variant = entry->flags & FLAG_ARCHITECTURE ? VARIANT_ARCHITECTURE
                                           : entry->flags & FLAG_FAMILY     ? VARIANT_FAMILY
                                                                            : VARIANT_PLAIN};
    if (entry->kind == KIND_PTX) {
        /* The compiler in the driver goes by the text. */
        bool packed = entry->flags & (FLAG_LZ4 | FLAG_ZSTD | FLAG_ZLIB);
        target.ptx_version = packed ? 0 : ptx_version_of(payload, size);
        if (!target.ptx_version)
            target.ptx_version = MAX(1, entry->major * 10 + entry->minor);
    } else if (entry->kind == KIND_CUBIN) {
        fatbin->has_no_kernel |= lacks_kernels(entry, payload, size);
    } else {
        return;
    }
    fatbin->targets[fatbin->count++] = target;
}

/* False if the entries do not fill the bytes exactly. */
static bool read_entries(const unsigned char *bytes, size_t size, struct fatbin *fatbin)
{
    while (size) {
        struct entry_header entry = {0};
        memcpy(&entry, bytes, MIN(size, sizeof entry));
        if (entry.header_size < offsetof(struct entry_header, reserved) ||
            entry.header_size > size || entry.capability > CAPABILITY_LIMIT ||
            fatbin->count == TARGET_LIMIT)
            return false;
        entry.unpacked_size = entry.header_size < sizeof entry ? 0 : entry.unpacked_size;
        size -= entry.header_size;
        add_entry(fatbin, &entry, bytes + entry.header_size, MIN(size, entry.size));
        if (entry.size > size)
            return false;
        bytes += entry.header_size + entry.size;
        size -= entry.size;
    }
    return true;
}

static void add_to_group(struct arena *arena, struct device_code *code, struct fatbin *fatbin)
{
    qsort(fatbin->targets, fatbin->count, sizeof *fatbin->targets, gpu_target_compare);
    vec_each (group, &code->groups)
        if (group->targets.count == fatbin->count &&
            memcmp(group->targets.at, fatbin->targets, fatbin->count * sizeof *fatbin->targets) ==
                0) {
            group->fatbins++;
            return;
        }
    code->incomplete |= code->groups.count == GROUP_LIMIT;
    if (code->groups.count == GROUP_LIMIT)
        return;
    struct code_group *group = vec_push(arena, &code->groups);
    group->fatbins = 1;
    for (size_t i = 0; i < fatbin->count; i++)
        vec_add(arena, &group->targets, fatbin->targets[i]);
}

/* Returns the bytes that it took; 0 if no fatbin starts here. */
static size_t read_fatbin(struct arena *arena, const unsigned char *bytes, size_t size,
                          bool even_if_empty, struct device_code *code)
{
    struct fatbin_header header = {0};
    struct fatbin fatbin;
    fatbin.count = fatbin.has_no_kernel = 0;
    memcpy(&header, bytes, MIN(size, sizeof header));
    if (header.magic != FATBIN_MAGIC || header.header_size < sizeof header ||
        header.header_size > size)
        return 0;
    size_t present = MIN(header.size, size - header.header_size);
    code->incomplete |=
        !read_entries(bytes + header.header_size, present, &fatbin) || present < header.size;
    if (fatbin.count && (even_if_empty || !fatbin.has_no_kernel))
        add_to_group(arena, code, &fatbin);
    return header.header_size + present;
}

void fatbin_read_all(struct arena *arena, const struct binary *binary, struct device_code *code)
{
    static const unsigned char padding[ALIGNMENT];
    GElf_Shdr section;
    if (!binary_section(binary, ".nv_fatbin", &section) || section.sh_type == SHT_NOBITS)
        return;
    size_t start = MIN(section.sh_offset, binary->size);
    size_t size = MIN(section.sh_size, binary->size - start);
    code->incomplete |= size < section.sh_size;
    for (size_t at = 0; at + ALIGNMENT <= size;) {
        const unsigned char *bytes = binary->bytes + start + at;
        size_t taken = read_fatbin(arena, bytes, size - at, false, code);
        code->incomplete |= !taken && memcmp(bytes, padding, ALIGNMENT) != 0;
        at += taken ? roundup(taken, ALIGNMENT) : ALIGNMENT;
    }
}

static bool read_cubin(const unsigned char *bytes, size_t size, struct gpu_target *target)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, bytes, MIN(size, sizeof header));
    bool recent = header.e_ident[EI_ABIVERSION] >= CUBIN_ABI_WITH_SECOND_BYTE;
    target->capability = (int)(header.e_flags >> (recent ? 8 : 0) & 0xff);
    if (!recent && header.e_flags & CUBIN_OLD_ARCHITECTURE_FLAG)
        target->variant = VARIANT_ARCHITECTURE;
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_CUDA;
}

static bool read_ptx(const unsigned char *bytes, size_t size, struct gpu_target *target)
{
    char word[16], *suffix;
    read_directive(bytes, size, ".target sm_", word);
    target->capability = (int)MIN(strtoul(word, &suffix, 10), CAPABILITY_LIMIT);
    target->variant = *suffix == 'a'   ? VARIANT_ARCHITECTURE
                      : *suffix == 'f' ? VARIANT_FAMILY
                                       : VARIANT_PLAIN;
    target->ptx_version = ptx_version_of(bytes, size);
    return target->capability && target->ptx_version;
}

bool fatbin_read_image(struct arena *arena, const unsigned char *bytes, size_t size,
                       struct device_code *code)
{
    struct fatbin single = {.count = 1};
    if (read_fatbin(arena, bytes, size, true, code))
        return true;
    if (!read_cubin(bytes, size, single.targets) && !read_ptx(bytes, size, single.targets))
        return false;
    add_to_group(arena, code, &single);
    return true;
}
