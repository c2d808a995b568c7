/* The kernel resolves an absolute link against our root, even below /proc/PID/root, and
 * openat2's RESOLVE_IN_ROOT needs Linux 5.6. So links are followed here, a name at a time. */
#include "base/root.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { LINK_LIMIT = 40 }; /* the kernel's MAXSYMLINKS */

const struct root root_gone = {.folder = "/proc/0/root"};

bool root_equal(const struct root *a, const struct root *b)
{
    if (!a || !b)
        return a == b;
    if (a->inode && b->inode && (a->device != b->device || a->inode != b->inode))
        return false;
    return text_equal(a->mount_namespace, b->mount_namespace) &&
           text_equal(a->prefix ? a->prefix : "", b->prefix ? b->prefix : "");
}

/* Opening this fails with ELOOP. */
static const char *endless_path(struct arena *arena)
{
    const char *path = "/";
    for (int i = 0; i < LINK_LIMIT; i++)
        path = arena_printf(arena, "/proc/self/root%s", path);
    return path;
}

/* A path within the root, free of links as far as it exists; NULL after too many links. */
static const char *resolve(struct arena *arena, const struct root *root, const char *rest,
                           bool follow_last)
{
    const char *done = "";
    for (int links = 0; rest[strspn(rest, "/")];) {
        rest += strspn(rest, "/");
        const char *name = arena_strndup(arena, rest, strcspn(rest, "/"));
        const char *next = arena_printf(arena, "%s/%s", done, name);
        const char *target =
            file_link_target(arena, arena_printf(arena, "%s%s", root->folder, next));
        rest += strlen(name);
        if (!target && errno != EINVAL)
            return arena_printf(arena, "%s%s", next, rest);
        if (target && (*rest || follow_last)) {
            if (++links > LINK_LIMIT)
                return NULL;
            rest = arena_printf(arena, "%s%s", target, rest);
            done = target[0] == '/' ? "" : done;
        } else if (text_equal(name, "..")) {
            done = *done ? arena_strndup(arena, done, strrchr(done, '/') - done) : done;
        } else if (!text_equal(name, ".")) {
            done = next;
        }
    }
    return *done && !*rest ? done : arena_printf(arena, "%s/", done);
}

static const char *without_prefix(struct arena *arena, const struct root *root, const char *path)
{
    if (!root->prefix || !text_starts(path, root->prefix))
        return path;
    const char *rest = path + strlen(root->prefix);
    bool exists_inside = access(arena_printf(arena, "%s%s", root->folder, path), F_OK) == 0;
    return (*rest && *rest != '/') || exists_inside ? path : rest;
}

static const char *reach(struct arena *arena, const struct root *root, const char *path,
                         bool follow_last)
{
    if (!root || !*path)
        return path;
    const char *inside = resolve(arena, root, without_prefix(arena, root, path), follow_last);
    return inside ? arena_printf(arena, "%s%s", root->folder, inside) : endless_path(arena);
}

const char *root_path(struct arena *arena, const struct root *root, const char *path)
{
    return reach(arena, root, path, true);
}

const char *root_link_path(struct arena *arena, const struct root *root, const char *path)
{
    return reach(arena, root, path, false);
}

const char *root_real_path(struct arena *arena, const struct root *root, const char *path)
{
    if (!root || !*path)
        return file_real_path(arena, path);
    const char *inside = resolve(arena, root, without_prefix(arena, root, path), true);
    if (!inside || access(arena_printf(arena, "%s%s", root->folder, inside), F_OK) != 0)
        return NULL;
    return inside[1] && text_ends(inside, "/") ? arena_strndup(arena, inside, strlen(inside) - 1)
                                               : inside;
}
