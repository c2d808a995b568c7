/* Looks where gdb does: by build ID, then by the name in .gnu_debuglink. */
#include "elf/debug_link.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/excerpt.h"

#define DEBUG_FOLDER "/usr/lib/debug"

struct wanted {
    const char *path, *build_id, *link;
    GElf_Word sum;
};

static const char *build_id_of(struct arena *arena, Elf *elf)
{
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return size > 0 ? text_hex(arena, bytes, size, "") : NULL;
}

static GElf_Word sum_of(int fd)
{
    unsigned char block[1 << 14];
    uLong sum = 0;
    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
        sum = crc32(sum, block, got);
    return sum;
}

/* A file from another build would give wrong names. */
static bool matches(struct arena *arena, const struct wanted *wanted, const char *path)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open(path);
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
        (wanted->path && file_same(path, wanted->path)))
        return false;
    if (!wanted->build_id)
        return !wanted->link || sum_of(fd) == wanted->sum;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool same = text_equal(build_id_of(arena, elf), wanted->build_id);
    elf_end(elf);
    return same;
}

/* A file in /usr/bin has its debug file under usr/bin, under bin, or at the top. */
static void add_places(struct arena *arena, const char *path, const char *link,
                       struct strings *places)
{
    const char *folder = path_folder(arena, path);
    const char *name = link ? link : arena_printf(arena, "%s.debug", path_base(path));
    struct strings folders = {0};
    vec_add(arena, places, path_from(arena, folder, name));
    vec_add(arena, &folders, arena_printf(arena, "%s/.debug", folder));
    for (const char *tail = folder; *folder == '/' && tail; tail = strchr(tail + 1, '/'))
        vec_add(arena, &folders, arena_printf(arena, DEBUG_FOLDER "%s", tail));
    vec_add(arena, &folders, DEBUG_FOLDER);
    vec_each (it, &folders) {
        vec_add(arena, places, arena_printf(arena, "%s/%s", *it, name));
        if (!link)
            vec_add(arena, places, path_from(arena, *it, path_base(path)));
    }
}

static const char *find(struct arena *arena, const struct wanted *wanted)
{
    struct strings places = {0};
    const char *path = wanted->path, *real = path ? file_real_path(arena, path) : NULL;
    if (wanted->build_id)
        vec_add(arena, &places,
                arena_printf(arena, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", wanted->build_id,
                             wanted->build_id + 2));
    if (path)
        add_places(arena, path, wanted->link, &places);
    if (real && !text_equal(real, path))
        add_places(arena, real, wanted->link, &places);
    vec_each (place, &places)
        if (matches(arena, wanted, *place))
            return *place;
    return NULL;
}

const char *debug_link_find(struct arena *arena, Elf *elf, const char *path)
{
    struct wanted wanted = {.path = path, .build_id = build_id_of(arena, elf)};
    wanted.link = dwelf_elf_gnu_debuglink(elf, &wanted.sum);
    return find(arena, &wanted);
}

/* The file into which dwz moved what several have in common. */
static const char *find_shared(struct arena *arena, Dwarf *dwarf, const char *path)
{
    struct wanted wanted = {.path = path};
    const void *bytes;
    ssize_t size = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &wanted.link, &bytes) : 0;
    if (size <= 0)
        return NULL;
    wanted.build_id = text_hex(arena, bytes, size, "");
    return find(arena, &wanted);
}

int debug_link_open(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr start,
                    const char *path, const char *link, GElf_Word sum, char **found)
{
    (void)context, (void)name;
    SCRATCH_ARENA(scratch);
    struct stat status;
    Elf *elf = dwfl_module_getelf(module, &start);
    /* libdw asks for both kinds of file here, and only the link tells them apart. */
    const char *file = link && !text_equal(link, dwelf_elf_gnu_debuglink(elf, &sum))
                           ? find_shared(&scratch, dwfl_module_getdwarf(module, &start), path)
                           : debug_link_find(&scratch, elf, path);
    if (!file || stat(file, &status) || excerpt_is_needed(status.st_size))
        return -1;
    *found = strdup(file);
    return file_open(file);
}
