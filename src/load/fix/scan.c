/* Walks each place breadth first. File systems on clusters are vast and slow, so the walk counts
 * entries and watches the clock. */
#include "load/fix/scan.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/root_file.h"
#include "base/text.h"
#include "base/worker.h"
#include "load/fix/modulefiles.h"

enum { PLACE_ENTRIES = 30000, TOTAL_ENTRIES = 300000 };

static bool holds_no_libraries(const char *name)
{
    static const char *const names[] = {
        ".",   "..",         ".git",       "__pycache__", "include", "share",       "doc",
        "man", "CMakeFiles", "conda-meta", "locale",      ".cache",  "node_modules"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return text_ends(name, ".dist-info");
}

static bool is_library_name(const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix && (!suffix[3] || suffix[3] == '.' || text_ends(name, ".so"));
}

/* Anyone can plant a library below /tmp, and the other tops hold everything. */
static bool is_off_limits(const struct place *place, const struct stat *status)
{
    const char *folder = place->folder;
    if (!place->depth)
        return false;
    return (status->st_mode & S_ISVTX && status->st_mode & S_IWOTH) ||
           !folder[strspn(folder, "/")] || text_equal(folder, "/home") ||
           text_equal(folder, "/usr") || text_starts(folder, "/proc/") ||
           text_starts(folder, "/sys/");
}

enum visit { VISIT_NONE, VISIT_DEEPER, VISIT_FIRST };

static enum visit claim(struct scan *scan, const struct place *place)
{
    struct stat status;
    struct arena *arena = scan->replay->arena;
    if (root_stat(scan->replay->files.root, place->folder, &status) || !S_ISDIR(status.st_mode) ||
        is_off_limits(place, &status))
        return VISIT_NONE;
    void **known = map_place(arena, &scan->visited,
                             arena_printf(arena, "%llx:%llx", (unsigned long long)status.st_dev,
                                          (unsigned long long)status.st_ino));
    int *depth = *known;
    if (depth && *depth >= place->depth)
        return VISIT_NONE;
    *known = memcpy(arena_alloc(arena, sizeof *depth), &place->depth, sizeof *depth);
    return depth ? VISIT_DEEPER : VISIT_FIRST;
}

/* Newer versions first, and in the same order on every file system. */
static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

static struct strings list_folder(struct scan *scan, const char *path, size_t limit)
{
    struct arena *arena = scan->replay->arena;
    struct strings names = {0};
    DIR *folder = root_opendir(scan->replay->files.root, path);
    for (const struct dirent *it; folder && scan->entries < limit && (it = readdir(folder));) {
        scan->entries++;
        bool matters = is_library_name(it->d_name) || text_equal(it->d_name, scan->wanted);
        if (matters || (it->d_type != DT_REG && !holds_no_libraries(it->d_name)))
            vec_add(arena, &names, arena_strdup(arena, it->d_name));
    }
    if (folder)
        closedir(folder);
    if (names.count)
        qsort(names.at, names.count, sizeof *names.at, by_version);
    return names;
}

static void visit(struct scan *scan, struct place place, struct places *queue, size_t limit)
{
    struct arena *arena = scan->replay->arena;
    static const struct worker_part folder = {.what = "whether a fix lies in ",
                                              .stall_ms = SCAN_STALL_MS};
    enum visit kind = VISIT_NONE;
    struct strings names = {0};
    bool was_cut_short = scan->cut_short;
    scan->cut_short = true;
    WORKER_PART (&folder, place.folder) {
        kind = claim(scan, &place);
        names = kind ? list_folder(scan, place.folder, limit) : names;
        scan->cut_short = was_cut_short;
    }
    vec_each (name, &names) {
        const char *path = path_from(arena, place.folder, *name);
        bool library = is_library_name(*name);
        if (kind == VISIT_FIRST && (library || text_equal(*name, scan->wanted)))
            vec_add(arena, &scan->found, {path, *name, .place = place});
        if (!library && place.depth)
            vec_add(arena, queue, {path, place.depth - 1, place.reason, place.module});
    }
}

static void walk(struct scan *scan, struct place place)
{
    struct places queue = {0};
    size_t limit = scan->entries + PLACE_ENTRIES;
    vec_add(scan->replay->arena, &queue, place);
    for (size_t i = 0; i < queue.count; i++) {
        if (scan->entries >= limit || clock_now_ns() > scan->replay->deadline_ns) {
            scan->cut_short = true;
            return;
        }
        visit(scan, queue.at[i], &queue, limit);
    }
}

/* A place without a folder stands for the module files, which are read only if it is reached. */
static void walk_modules(struct scan *scan)
{
    struct module_folders offers = modulefiles_offering(scan->replay, scan->module_variable);
    vec_each (offer, &offers)
        walk(scan, (struct place){offer->folder, 0, "in a module that is not loaded", offer});
}

bool scan_at(struct scan *scan, size_t index, struct found_file *found)
{
    while (index >= scan->found.count) {
        scan->cut_short |= scan->entries >= TOTAL_ENTRIES && scan->next_place < scan->places.count;
        scan->has_ended = scan->entries >= TOTAL_ENTRIES || scan->next_place == scan->places.count;
        if (scan->has_ended)
            return false;
        struct place place = scan->places.at[scan->next_place++];
        if (place.folder)
            walk(scan, place);
        else
            walk_modules(scan);
    }
    *found = scan->found.at[index];
    return true;
}

bool scan_keep(struct scan *scan, size_t index)
{
    return scan->found.at[index].matters = true;
}
