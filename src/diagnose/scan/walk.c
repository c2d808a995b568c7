/* Only regular files are opened: opening a device can have effects of its own. */
#include "diagnose/scan/walk.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/progress_line.h"
#include "base/text.h"
#include "host/mount.h"

enum { PROGRESS_MS = 100 };

static const char *common_folder(struct arena *arena, const char *one, const char *other)
{
    while (!path_is_within(other, one) && !text_equal(one, path_folder(arena, one)))
        one = path_folder(arena, one);
    return one;
}

/* By the spelling alone, since the paths cannot be looked at. Two mounts die separately. */
static const char *dead_folder(struct arena *arena, const char *earlier, const char *later)
{
    const char *folder = common_folder(arena, earlier, later);
    struct mounts mounts = mount_list(arena, NULL);
    vec_each (mount, &mounts)
        if (path_is_within(earlier, mount->point) != path_is_within(later, mount->point))
            return NULL;
    return text_equal(folder, "/") ? NULL : folder;
}

const struct worker_part walk_path_part = {.what = "", .widen = dead_folder};

void walk_note_unchecked(struct tree_walk *walk, const char *path, const char *why)
{
    walk->evidence->scan.unchecked++;
    vec_add(walk->evidence_arena, &walk->evidence->unseen,
            arena_printf(walk->evidence_arena, "%s: %s", path, why));
}

bool walk_progress_is_due(struct tree_walk *walk)
{
    if (!walk->shows_progress || clock_now_ns() < walk->shown_ns + PROGRESS_MS * NS_PER_MS)
        return false;
    walk->shown_ns = clock_now_ns();
    return true;
}

static void show_progress(struct tree_walk *walk)
{
    SCRATCH_ARENA(scratch);
    if (walk_progress_is_due(walk))
        progress_line_show(arena_printf(&scratch, "cudiag: found %zu ELF files in %zu folder%s",
                                        walk->files.list.count, walk->folders.count,
                                        text_plural(walk->folders.count)));
}

/* A hard link in another folder has another $ORIGIN, and so is a file of its own. */
static bool is_first_name(struct tree_walk *walk, const char *path, const struct stat *status)
{
    SCRATCH_ARENA(scratch);
    bool is_folder = S_ISDIR(status->st_mode);
    return (!is_folder && status->st_nlink < 2) ||
           map_mark(walk->arena, &walk->identities,
                    arena_printf(walk->arena, "%llx:%llx%s", (unsigned long long)status->st_dev,
                                 (unsigned long long)status->st_ino,
                                 is_folder ? "" : path_folder(&scratch, path)));
}

static void read_head(struct tree_walk *walk, int folder, const char *name, const char *path)
{
    struct passed_over *passed = &walk->evidence->scan.passed_over;
    char magic[SELFMAG];
    struct stat status;
    AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, magic, sizeof magic);
    bool is_elf = size == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    if (size < 0 || (is_elf && fstat(fd, &status)))
        walk_note_unchecked(walk, path, strerror(errno));
    else if (!is_elf)
        passed->not_elf++;
    else if (!is_first_name(walk, path, &status))
        passed->links++;
    else
        names_add(walk->arena, &walk->files, path);
}

/* Reading some of these files waits for ever, or takes a message away from its reader. */
static bool is_kernels_own(const struct statfs *system)
{
    static const unsigned long types[] = {
        PROC_SUPER_MAGIC,   SYSFS_MAGIC,      DEBUGFS_MAGIC, 0x74726163 /* tracefs */,
        CGROUP_SUPER_MAGIC, SECURITYFS_MAGIC, 0x63677270 /* cgroup2 */};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((unsigned long)system->f_type == types[i])
            return true;
    return false;
}

struct entry {
    const char *name;
    unsigned char type;
};
struct entries VEC(struct entry);

static int by_name(const void *one, const void *other)
{
    return strcmp(((const struct entry *)one)->name, ((const struct entry *)other)->name);
}

static struct entries list_entries(struct arena *arena, struct tree_walk *walk, DIR *folder,
                                   const char *path)
{
    struct entries entries = {0};
    for (const struct dirent *it; errno = 0, (it = readdir(folder));)
        if (!text_equal(it->d_name, ".") && !text_equal(it->d_name, ".."))
            vec_add(arena, &entries, {arena_strdup(arena, it->d_name), it->d_type});
    if (errno)
        walk_note_unchecked(walk, path, strerror(errno));
    if (entries.count)
        qsort(entries.at, entries.count, sizeof *entries.at, by_name);
    return entries;
}

static bool has_ending(const char *name, const char *const *endings)
{
    const char *dot = strrchr(name, '.');
    while (dot && *endings && strcmp(dot + 1, *endings) != 0)
        endings++;
    return dot && *endings;
}

/* Most files of a tree are of these kinds, and to open them all would take most of the time. */
static bool is_source_or_data(int folder, const char *name)
{
    static const char *const never_run[] = {"h", "hpp", "pyc", "pyi", NULL};
    static const char *const seldom_run[] = {"py",   "c",    "cpp", "go", "js",  "pm", "cmake",
                                             "html", "json", "gz",  "mo", "png", NULL};
    struct stat status;
    return has_ending(name, never_run) ||
           (has_ending(name, seldom_run) &&
            fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)));
}

static void visit_entry(struct tree_walk *walk, int folder, struct entry entry, const char *path,
                        struct strings *queue)
{
    struct passed_over *passed = &walk->evidence->scan.passed_over;
    struct stat status;
    if (entry.type == DT_UNKNOWN && fstatat(folder, entry.name, &status, AT_SYMLINK_NOFOLLOW))
        return walk_note_unchecked(walk, path, strerror(errno));
    int type = entry.type == DT_UNKNOWN ? (int)IFTODT(status.st_mode) : entry.type;
    if (type == DT_REG && is_source_or_data(folder, entry.name))
        passed->not_elf++;
    else if (type == DT_REG)
        read_head(walk, folder, entry.name, path);
    else if (type == DT_DIR || type == DT_LNK)
        vec_add(walk->arena, type == DT_DIR ? queue : &walk->links,
                arena_strdup(walk->arena, path));
    else
        passed->special++;
}

static void visit_entries(struct tree_walk *walk, DIR *folder, const char *path,
                          struct strings *queue)
{
    SCRATCH_ARENA(scratch);
    struct entries entries = list_entries(&scratch, walk, folder, path);
    map_mark(walk->arena, &walk->folders, path);
    vec_each (entry, &entries) {
        const char *below = path_from(&scratch, path, entry->name);
        WORKER_PART (&walk_path_part, below)
            visit_entry(walk, dirfd(folder), *entry, below, queue);
        show_progress(walk);
    }
}

static void visit_folder(struct tree_walk *walk, const char *path, struct strings *queue)
{
    struct stat status;
    struct statfs system;
    DIR *folder = opendir(path);
    if (!folder || fstat(dirfd(folder), &status)) {
        if (map_mark(walk->arena, &walk->identities, path))
            walk_note_unchecked(walk, path, strerror(errno));
    } else if (is_first_name(walk, path, &status)) {
        if (fstatfs(dirfd(folder), &system) == 0 && is_kernels_own(&system))
            walk->evidence->scan.passed_over.special++;
        else
            visit_entries(walk, folder, path, queue);
    }
    if (folder)
        closedir(folder);
}

static void visit_tree(struct tree_walk *walk, const char *root)
{
    struct strings queue = {0};
    vec_add(walk->arena, &queue, root);
    for (size_t i = 0; i < queue.count; i++)
        WORKER_PART (&walk_path_part, queue.at[i])
            visit_folder(walk, queue.at[i], &queue);
}

/* A file that was named, or linked to, unless its folder has been listed. `path` is real. */
static void visit_lone_file(struct tree_walk *walk, const char *path, bool was_named)
{
    SCRATCH_ARENA(scratch);
    struct stat status;
    struct statfs system;
    if (map_get(&walk->folders, path_folder(&scratch, path)) || stat(path, &status) ||
        S_ISDIR(status.st_mode) ||
        !map_mark(walk->arena, &walk->identities, arena_strdup(walk->arena, path)))
        return;
    if (S_ISREG(status.st_mode) && !(statfs(path, &system) == 0 && is_kernels_own(&system)))
        read_head(walk, AT_FDCWD, path, path);
    else
        walk->evidence->scan.passed_over.special += was_named;
}

/* The link's own folder is a real path, so leading dots can be taken by their spelling. */
static const char *spelled_target(struct arena *arena, const char *link, const char *target)
{
    const char *folder = path_folder(arena, link);
    for (; text_starts(target, "../"); target += strlen("../"))
        folder = path_folder(arena, folder);
    return path_from(arena, folder, target);
}

/* To follow it could bring in a whole other file system, but a site's trees are often joined so. */
static void note_outside_folder(struct tree_walk *walk, const char *link, const char *real)
{
    if (!map_get(&walk->folders, real) && !map_get(&walk->identities, real) &&
        map_mark(walk->arena, &walk->identities, arena_strdup(walk->arena, real)))
        vec_add(
            walk->arena, &walk->outside_folders,
            arena_printf(walk->arena, "%s: it links to %s, a folder outside the scan", link, real));
}

/* One that dangles or loops is a fault only of a file that needs it. */
static void follow_link(struct tree_walk *walk, const char *link)
{
    SCRATCH_ARENA(scratch);
    const char *target = file_link_target(&scratch, link);
    target = target ? spelled_target(&scratch, link, target) : NULL;
    if (!target || map_get(&walk->folders, path_folder(&scratch, target)))
        return;
    WORKER_PART (&walk_path_part, target) {
        struct stat status;
        const char *real = file_real_path(&scratch, link);
        if (real && stat(real, &status) == 0 && S_ISDIR(status.st_mode))
            note_outside_folder(walk, link, real);
        else if (real)
            visit_lone_file(walk, real, false);
        else if (errno == EACCES)
            walk_note_unchecked(walk, link, strerror(errno));
    }
}

/* Returns errno, if the user has made a mistake. */
static int resolve_operand(struct tree_walk *walk, const char *path, struct strings *files)
{
    struct stat status;
    const char *real = file_real_path(walk->arena, path);
    if (real && stat(real, &status) == 0)
        vec_add(walk->arena, S_ISDIR(status.st_mode) ? &walk->roots : files, real);
    else if (errno == ENOENT || errno == ENOTDIR)
        return errno;
    else
        walk_note_unchecked(walk, path, strerror(errno));
    return 0;
}

bool walk_paths(struct tree_walk *walk, struct error *error)
{
    struct strings files = {0};
    vec_each (path, &walk->evidence->scan.paths) {
        int mistake = 0;
        WORKER_PART (&walk_path_part, *path)
            mistake = resolve_operand(walk, *path, &files);
        if (mistake)
            return error_set(error, "cannot scan %s: %s", *path, strerror(mistake));
    }
    vec_each (root, &walk->roots)
        visit_tree(walk, *root);
    vec_each (path, &files)
        WORKER_PART (&walk_path_part, *path)
            visit_lone_file(walk, *path, true);
    walk->evidence->scan.passed_over.links += (int)walk->links.count;
    vec_each (link, &walk->links) {
        WORKER_PART (&walk_path_part, *link)
            follow_link(walk, *link);
        show_progress(walk);
    }
    return true;
}
