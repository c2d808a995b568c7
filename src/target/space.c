/* Reads go through a small cache of pages: an unwinder asks for one word at a time. */
#include "target/space.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "model/wire.h"

enum {
    SEGMENT_LIMIT = 256,
    OBJECT_LIMIT = 65536,
    DYNAMIC_ENTRY_LIMIT = 16384,
    AUXILIARY_LIMIT = 4096
};

#define DELETED_MARK " (deleted)"

struct cached_page {
    uint64_t address;
    bool readable;
    char bytes[SPACE_PAGE];
};

static void add_mapping(struct space *space, char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return;
    mapping.end = strtoull(line + 1, &line, 16);
    strncpy(mapping.permissions, line + 1, sizeof mapping.permissions - 1);
    if (!(line = strchr(line + 1, ' ')))
        return;
    mapping.offset = strtoull(line, &line, 16);
    /* Past the device. */
    if (!(line = strchr(line + 1, ' ')))
        return;
    mapping.inode = strtoull(line, &line, 10);
    mapping.name = line + strspn(line, " ");
    vec_add(&space->arena, &space->mappings, mapping);
}

static uint64_t find_loader(struct space *space)
{
    size_t size = 0, word = space->word_size;
    const char *pairs = file_read(&space->arena, proc_path(&space->arena, space->thread, "auxv"),
                                  AUXILIARY_LIMIT, &size);
    for (size_t at = 0; pairs && at + 2 * word <= size; at += 2 * word) {
        uint64_t type = 0, value = 0;
        memcpy(&type, pairs + at, word);
        memcpy(&value, pairs + at + word, word);
        if (type == AT_BASE)
            return value;
    }
    return 0;
}

bool space_open(struct space *space, pid_t thread, size_t word_size)
{
    *space = (struct space){
        .thread = thread, .word_size = word_size, .memory = proc_open_memory(thread)};
    for (char *rest = (char *)proc_text(&space->arena, thread, "maps"); rest;)
        add_mapping(space, strsep(&rest, "\n"));
    space->loader_start = find_loader(space);
    return space->mappings.count > 0;
}

void space_close(struct space *space)
{
    if (space->thread)
        file_close(&space->memory);
    arena_free(&space->arena);
}

void space_freeze(struct space *space, uint64_t address, size_t size)
{
    const struct mapping *mapping = space_mapping(space, address);
    uint64_t start = address & -(uint64_t)SPACE_PAGE;
    size = mapping ? MIN(size, mapping->end - start) : size;
    char *bytes = arena_alloc(&space->arena, size);
    ssize_t got = pread(space->memory, bytes, size, (off_t)start);
    if (got > 0)
        vec_add(&space->arena, &space->frozen, {start, got, bytes});
}

/* A process that goes on may end, or close a library, before its stacks have been unwound. */
static bool fetch_from_file(const struct space *space, uint64_t address, char *bytes)
{
    const struct mapping *mapping = space_mapping(space, address);
    if (!space->frozen.count || !mapping || !mapping->inode || mapping->permissions[0] != 'r' ||
        mapping->permissions[1] == 'w' || text_starts(mapping->name, "/dev/"))
        return false;
    AUTO_CLOSE int fd = open(mapping->name, O_RDONLY | O_CLOEXEC);
    memset(bytes, 0, SPACE_PAGE);
    return pread(fd, bytes, SPACE_PAGE, (off_t)(mapping->offset + address - mapping->start)) > 0;
}

static bool fetch_page(const struct space *space, uint64_t address, char *bytes)
{
    vec_each (range, &space->frozen)
        if (address >= range->start && address - range->start + SPACE_PAGE <= range->size) {
            memcpy(bytes, range->bytes + (address - range->start), SPACE_PAGE);
            return true;
        }
    return pread(space->memory, bytes, SPACE_PAGE, (off_t)address) == SPACE_PAGE ||
           fetch_from_file(space, address, bytes);
}

static const struct cached_page *page_at(struct space *space, uint64_t address)
{
    struct cached_page **slot = &space->pages[address / SPACE_PAGE % SPACE_CACHED_PAGES];
    if (*slot && (*slot)->address == address)
        return *slot;
    if (!*slot)
        *slot = arena_alloc(&space->arena, sizeof **slot);
    (*slot)->address = address;
    (*slot)->readable = fetch_page(space, address, (*slot)->bytes);
    return *slot;
}

size_t space_read(struct space *space, uint64_t address, void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t within = (address + done) % SPACE_PAGE, part = MIN(size - done, SPACE_PAGE - within);
        const struct cached_page *page = page_at(space, address + done - within);
        if (!page->readable)
            break;
        memcpy((char *)bytes + done, page->bytes + within, part);
        done += part;
    }
    return done;
}

uint64_t space_word(struct space *space, uint64_t address)
{
    uint64_t word = 0;
    return space_read(space, address, &word, space->word_size) == space->word_size ? word : 0;
}

const char *space_string(struct arena *arena, struct space *space, uint64_t address, size_t limit)
{
    char text[PATH_MAX];
    size_t size = space_read(space, address, text, MIN(limit, sizeof text));
    return size ? arena_strndup(arena, text, size) : NULL;
}

static int locate(const void *address, const void *candidate)
{
    const struct mapping *mapping = candidate;
    return *(const uint64_t *)address < mapping->start ? -1
                                                       : *(const uint64_t *)address >= mapping->end;
}

struct mapping *space_mapping(const struct space *space, uint64_t address)
{
    return space->mappings.count ? bsearch(&address, space->mappings.at, space->mappings.count,
                                           sizeof *space->mappings.at, locate)
                                 : NULL;
}

enum memory_kind space_kind(const struct space *space, uint64_t address)
{
    const struct mapping *mapping = space_mapping(space, address);
    if (!mapping)
        return MEMORY_UNMAPPED;
    if (mapping->permissions[2] == 'x')
        return MEMORY_CODE;
    if (mapping->permissions[1] == 'w')
        return MEMORY_DATA;
    return mapping->permissions[0] == 'r' ? MEMORY_READ_ONLY : MEMORY_NO_ACCESS;
}

static bool read_segment(struct space *space, uint64_t start, size_t index, Elf64_Phdr *segment)
{
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
    Elf32_Phdr small;
    if (space_read(space, start, &wide, sizeof wide) != sizeof wide ||
        memcmp(wide.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    if (wide.e_ident[EI_CLASS] == ELFCLASS64)
        return index < wide.e_phnum &&
               space_read(space, start + wide.e_phoff + index * sizeof *segment, segment,
                          sizeof *segment) == sizeof *segment;
    memcpy(&narrow, &wide, sizeof narrow);
    if (index >= narrow.e_phnum || space_read(space, start + narrow.e_phoff + index * sizeof small,
                                              &small, sizeof small) != sizeof small)
        return false;
    *segment = (Elf64_Phdr){.p_type = small.p_type, .p_vaddr = small.p_vaddr};
    return true;
}

const char *space_without_deleted_mark(struct arena *arena, const char *name)
{
    return arena_strndup(arena, name,
                         strlen(name) - (text_ends(name, DELETED_MARK) ? strlen(DELETED_MARK) : 0));
}

/* Anyone may open the deleted program, but only a privileged user its deleted libraries. */
static const char *readable_path(struct space *space, const struct mapping *first)
{
    struct arena *arena = &space->arena;
    if (!text_ends(first->name, DELETED_MARK))
        return first->name;
    if (text_equal(first->name, proc_link(arena, space->thread, "exe")))
        return proc_path(arena, space->thread, "exe");
    return arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->thread,
                        first->start, first->end);
}

static const struct loaded_file *read_headers(struct space *space, const struct mapping *first)
{
    struct loaded_file *file = NULL;
    Elf64_Phdr segment;
    for (size_t i = 0; i < SEGMENT_LIMIT && read_segment(space, first->start, i, &segment); i++) {
        if (!file && segment.p_type == PT_LOAD) {
            file = arena_alloc(&space->arena, sizeof *file);
            *file = (struct loaded_file){
                .path = space_without_deleted_mark(&space->arena, first->name),
                .readable_path = readable_path(space, first),
                .start = first->start,
                .bias = first->start - (segment.p_vaddr & -(uint64_t)SPACE_PAGE)};
        } else if (file && segment.p_type == PT_GNU_EH_FRAME) {
            file->unwind_index = file->bias + segment.p_vaddr;
        } else if (file && segment.p_type == PT_DYNAMIC) {
            file->dynamic = file->bias + segment.p_vaddr;
        }
    }
    return file;
}

const struct loaded_file *space_file(struct space *space, uint64_t address)
{
    struct mapping *first = space_mapping(space, address);
    if (!first || !(first->inode || text_equal(first->name, "[vdso]")))
        return NULL;
    while (first->inode && first > space->mappings.at && first[-1].inode == first->inode)
        first--;
    if (!first->examined)
        first->file = read_headers(space, first);
    first->examined = true;
    return first->file;
}

const char *space_object_path(struct arena *arena, const struct loaded_file *file,
                              const struct process *process)
{
    vec_each_reversed (object, &process->objects)
        if (object->bias == file->bias &&
            (!text_equal(file->path, file->readable_path) || file_same(object->path, file->path)))
            return object->path;
    return arena_strdup(arena, file->path);
}

static uint64_t find_debugger_record(struct space *space, const char *program)
{
    const struct loaded_file *file = NULL;
    vec_each (mapping, &space->mappings)
        if (!file && mapping->inode &&
            text_equal(space_without_deleted_mark(&space->arena, mapping->name), program))
            file = space_file(space, mapping->start);
    for (size_t i = 0; file && file->dynamic && i < DYNAMIC_ENTRY_LIMIT; i++) {
        uint64_t entry = file->dynamic + 2 * i * space->word_size, tag = space_word(space, entry);
        if (tag == DT_DEBUG || tag == DT_NULL)
            return tag == DT_DEBUG ? space_word(space, entry + space->word_size) : 0;
    }
    return 0;
}

struct objects space_link_map(struct arena *arena, struct space *space, const char *program)
{
    /* Positions in struct r_debug and struct link_map, in words. */
    enum { FIRST_MAP = 1, BIAS = 0, NAME = 1, DYNAMIC = 2, NEXT = 3 };
    struct objects objects = {0};
    size_t word = space->word_size, steps = 0;
    uint64_t record = find_debugger_record(space, program);
    for (uint64_t map = record ? space_word(space, record + FIRST_MAP * word) : 0;
         map && steps++ < OBJECT_LIMIT; map = space_word(space, map + NEXT * word)) {
        const struct mapping *home = space_mapping(space, space_word(space, map + DYNAMIC * word));
        const char *name =
            space_string(arena, space, space_word(space, map + NAME * word), PATH_MAX);

        if (home && home->inode && !text_equal(path_base(home->name), PRELOAD_MODULE_NAME))
            vec_add(arena, &objects,
                    {.path = name && steps > 1 ? name : "",
                     .bias = space_word(space, map + BIAS * word)});
    }
    return objects;
}
