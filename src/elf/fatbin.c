/* NVIDIA does not document this format; the tests hold the reader against cuobjdump. Each entry's
 * header gives its target and version in the clear, so nothing has to be decompressed. */
#include "elf/fatbin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "elf/cubin.h"

#define FATBIN_MAGIC 0xba55ed50U
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8, KIND_CONCATENATED = 0x100, ALIGNMENT = 8 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ZLIB = 0x1000 };
enum { FLAGS_PACKED = FLAG_LZ4 | FLAG_ZSTD | FLAG_ZLIB };
enum { FLAG_ARCHITECTURE = 0x100000, FLAG_FAMILY = 0x200000 };
enum { TARGET_LIMIT = 64, GROUP_LIMIT = 256, CUBIN_HEAD = 16 * 1024 };
/* A cubin below the first size has no kernel, and one above the second has some. */
enum { SMALLEST_WITH_KERNEL = 2000, LARGEST_WITHOUT_KERNEL = 8192 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, options; /* the offset of a struct span */
    uint16_t minor, major;
    uint32_t capability, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
};

/* In a concatenated entry, `start` is instead the count of the members whose headers follow. */
struct span {
    uint32_t start, size;
};

struct fatbin {
    struct gpu_target targets[TARGET_LIMIT];
    size_t count;
    bool has_no_kernel, has_unknown_entry, damaged;
};

/* A section holds many fatbins, and is read in haste. One image is what the driver was given. */
enum extent { IN_SECTION, IMAGE_START, WHOLE_IMAGE };

/* The link step, and a source file without kernels, each leave a fatbin that nothing is ever
 * launched from. Its targets need not be those of the real code. */
static bool lacks_kernels(const struct entry_header *entry, const unsigned char *cubin, size_t size)
{
    if (entry->flags & FLAGS_PACKED)
        return entry->unpacked_size && entry->unpacked_size < SMALLEST_WITH_KERNEL;
    return size == entry->size && size < LARGEST_WITHOUT_KERNEL &&
           !memmem(cubin, size, ".text.", strlen(".text."));
}

/* The driver goes by the image itself, where that differs from the header. */
static struct gpu_target target_of(const struct entry_header *entry, const unsigned char *image,
                                   size_t size)
{
    struct gpu_target own = {0},
                      target = {.capability = (int)entry->capability,
                                .variant = entry->flags & FLAG_ARCHITECTURE ? VARIANT_ARCHITECTURE
                                           : entry->flags & FLAG_FAMILY     ? VARIANT_FAMILY
                                                                            : VARIANT_PLAIN,
                                .zstd = entry->flags & FLAG_ZSTD};
    size = entry->flags & FLAGS_PACKED ? 0 : MIN(size, CUBIN_HEAD);
    if (entry->kind == KIND_PTX) {
        ptx_read(image, size, &own);
        target.ptx_version =
            own.ptx_version ? own.ptx_version : MAX(1, entry->major * 10 + entry->minor);
    } else if (cubin_read(image, size, &own)) {
        target.toolkit = own.toolkit;
    } else if (entry->major == 1) {
        target.toolkit = cubin_first_toolkit(entry->minor, target.capability);
    }
    return target;
}

/* Intermediate code for link-time optimisation is the linker's input, and never runs as it is. */
static void add_image(struct fatbin *fatbin, const struct entry_header *entry,
                      const unsigned char *image, size_t size)
{
    if ((entry->kind != KIND_PTX && entry->kind != KIND_CUBIN) ||
        entry->capability > CAPABILITY_LIMIT || fatbin->count == TARGET_LIMIT) {
        fatbin->has_unknown_entry |= entry->kind != KIND_LTO;
        return;
    }
    fatbin->has_no_kernel |= entry->kind == KIND_CUBIN && lacks_kernels(entry, image, size);
    fatbin->targets[fatbin->count++] = target_of(entry, image, size);
}

static struct span span_at(const unsigned char *bytes, size_t size, uint64_t offset)
{
    struct span span = {0};
    if (offset + sizeof span <= size)
        memcpy(&span, bytes + offset, sizeof span);
    return span;
}

static uint64_t end_of_text(struct span text)
{
    return text.start ? roundup((uint64_t)text.start + text.size + 1, ALIGNMENT) : 0;
}

/* A member's header has no size of its own. It ends with its name or its options. */
static uint64_t member_size(const struct entry_header *member, const unsigned char *bytes,
                            size_t size)
{
    uint64_t name = end_of_text((struct span){member->name_offset, member->name_size});
    uint64_t options = member->options ? end_of_text(span_at(bytes, size, member->options)) : 0;
    return MAX(sizeof *member, MAX(name, options));
}

/* nvcc --concat compresses several images as one, and keeps their headers within its own. */
static void add_members(struct fatbin *fatbin, const struct entry_header *entry,
                        const unsigned char *header)
{
    struct span table = span_at(header, entry->header_size, entry->options);
    uint64_t at = (uint64_t)entry->options + sizeof table;
    uint64_t end = MIN((uint64_t)entry->options + table.size, entry->header_size);
    size_t first = fatbin->count, found = 0;
    for (struct entry_header member; at + sizeof member <= end; found++) {
        memcpy(&member, header + at, sizeof member);
        member.flags |= entry->flags & FLAGS_PACKED;
        member.unpacked_size = member.size;
        add_image(fatbin, &member, header, 0);
        at += member_size(&member, header + at, end - at);
    }
    for (size_t i = first; i < fatbin->count; i++)
        fatbin->targets[i].concatenated = true;
    fatbin->has_unknown_entry |= at != end || found != table.start || !found;
}

static bool is_damaged(const struct entry_header *entry, const unsigned char *payload, size_t size)
{
    struct gpu_target target;
    if (entry->flags & FLAG_ZSTD)
        return memcmp(payload, ZSTD_MAGIC, MIN(size, strlen(ZSTD_MAGIC))) != 0;
    return entry->kind == KIND_CUBIN && !(entry->flags & FLAGS_PACKED) && size == entry->size &&
           (!cubin_read(payload, size, &target) || cubin_is_damaged(payload, size, true));
}

/* False if the entries do not fill the bytes exactly. */
static bool read_entries(const unsigned char *bytes, size_t size, enum extent extent,
                         struct fatbin *fatbin)
{
    while (size) {
        struct entry_header entry = {0};
        memcpy(&entry, bytes, MIN(size, sizeof entry));
        if (entry.header_size < offsetof(struct entry_header, reserved) || entry.header_size > size)
            return false;
        entry.unpacked_size = entry.header_size < sizeof entry ? 0 : entry.unpacked_size;
        const unsigned char *payload = bytes + entry.header_size;
        size -= entry.header_size;
        if (entry.kind == KIND_CONCATENATED)
            add_members(fatbin, &entry, bytes);
        else
            add_image(fatbin, &entry, payload, MIN(size, entry.size));
        fatbin->damaged |=
            extent != IN_SECTION && is_damaged(&entry, payload, MIN(size, entry.size));
        if (entry.size > size)
            return false;
        bytes = payload + entry.size;
        size -= entry.size;
    }
    return true;
}

static bool belongs_to(const struct fatbin *fatbin, const struct code_group *group)
{
    if (group->targets.count != fatbin->count ||
        group->has_unknown_entry != fatbin->has_unknown_entry)
        return false;
    for (size_t i = 0; i < fatbin->count; i++)
        if (gpu_target_compare(&group->targets.at[i], &fatbin->targets[i]))
            return false;
    return true;
}

static void add_to_group(struct arena *arena, struct device_code *code, struct fatbin *fatbin)
{
    qsort(fatbin->targets, fatbin->count, sizeof *fatbin->targets, gpu_target_compare);
    vec_each (group, &code->groups)
        if (belongs_to(fatbin, group)) {
            group->fatbins++;
            return;
        }
    code->incomplete |= code->groups.count == GROUP_LIMIT;
    if (code->groups.count == GROUP_LIMIT)
        return;
    struct code_group *group = vec_push(arena, &code->groups);
    *group = (struct code_group){.fatbins = 1, .has_unknown_entry = fatbin->has_unknown_entry};
    for (size_t i = 0; i < fatbin->count; i++)
        vec_add(arena, &group->targets, fatbin->targets[i]);
}

/* Returns the bytes that it took; 0 if no fatbin starts here. */
static size_t read_fatbin(struct arena *arena, const unsigned char *bytes, size_t size,
                          enum extent extent, struct device_code *code)
{
    struct fatbin_header header = {0};
    struct fatbin fatbin;
    fatbin.count = fatbin.has_no_kernel = fatbin.has_unknown_entry = fatbin.damaged = 0;
    memcpy(&header, bytes, MIN(size, sizeof header));
    if (header.magic != FATBIN_MAGIC || header.header_size < sizeof header ||
        header.header_size > size)
        return 0;
    size_t present = MIN(header.size, size - header.header_size);
    bool filled = read_entries(bytes + header.header_size, present, extent, &fatbin);
    code->damaged |= fatbin.damaged || (present < header.size ? extent != IMAGE_START : !filled);
    code->incomplete |= code->damaged || present < header.size;
    if ((fatbin.count || fatbin.has_unknown_entry) &&
        (extent != IN_SECTION || !fatbin.has_no_kernel))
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
        size_t taken = read_fatbin(arena, bytes, size - at, IN_SECTION, code);
        code->incomplete |= !taken && memcmp(bytes, padding, ALIGNMENT) != 0;
        at += taken ? roundup(taken, ALIGNMENT) : ALIGNMENT;
    }
}

bool fatbin_read_image(struct arena *arena, const unsigned char *bytes, size_t size, bool is_whole,
                       struct device_code *code)
{
    struct fatbin single = {.count = 1};
    if (read_fatbin(arena, bytes, size, is_whole ? WHOLE_IMAGE : IMAGE_START, code))
        return true;
    if (cubin_read(bytes, size, single.targets))
        code->incomplete = code->damaged = cubin_is_damaged(bytes, size, is_whole);
    else if (!ptx_read(bytes, size, single.targets))
        return false;
    add_to_group(arena, code, &single);
    return true;
}
