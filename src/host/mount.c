/* proc(5) gives the format of mountinfo. */
#include "host/mount.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"

enum { TABLE_LIMIT = 16 << 20, DEVICE_FIELD = 2, SUBTREE_FIELD = 3, POINT_FIELD = 4 };

/* A blank, a line end or a backslash is written as \ooo. */
static const char *unescaped(struct arena *arena, const char *field)
{
    char *text = arena_strdup(arena, field), *to = text;
    for (; *field; field++) {
        bool escape = *field == '\\' && strspn(field + 1, "01234567") >= 3;
        *to++ = *field;
        if (escape) {
            to[-1] = (char)strtol((char[]){field[1], field[2], field[3], 0}, NULL, 8);
            field += 3;
        }
    }
    *to = 0;
    return text;
}

struct mounts mount_list(struct arena *arena, const struct root *root)
{
    SCRATCH_ARENA(scratch);
    struct mounts mounts = {0};
    const char *process = root ? path_folder(&scratch, root->folder) : "/proc/self";
    const char *table =
        file_read(&scratch, path_from(&scratch, process, "mountinfo"), TABLE_LIMIT, NULL);
    struct strings lines = text_split(&scratch, table, "\n");
    vec_each (line, &lines) {
        struct strings head = text_split(&scratch, *line, " ");
        struct strings tail = text_split(&scratch, strstr(*line, " - "), " ");
        if (head.count > POINT_FIELD && tail.count > 4)
            vec_add(arena, &mounts,
                    {unescaped(arena, head.at[POINT_FIELD]), unescaped(arena, tail.at[2]),
                     unescaped(arena, tail.at[3]), unescaped(arena, head.at[SUBTREE_FIELD]),
                     .options = arena_printf(arena, ",%s,", tail.at[4]),
                     .device = arena_strdup(arena, head.at[DEVICE_FIELD])});
    }
    return mounts;
}

static const char *nearest_real_path(struct arena *arena, const struct root *root, const char *path)
{
    const char *real;
    while (!(real = root_real_path(arena, root, path)) &&
           !text_equal(path, path_folder(arena, path)))
        path = path_folder(arena, path);
    return real;
}

/* A chroot's table lacks the mount that holds its root. */
static const char *top_of_device(struct arena *arena, const struct root *root, const char *path)
{
    struct stat here, above;
    while (!text_equal(path, "/") && root_stat(root, path, &here) == 0 &&
           root_stat(root, path_folder(arena, path), &above) == 0 && above.st_dev == here.st_dev)
        path = path_folder(arena, path);
    return path;
}

/* Of several mounts at one point, the last hides the others. */
struct mount mount_of(struct arena *arena, const struct root *root, const char *path)
{
    struct statvfs state;
    const char *real = nearest_real_path(arena, root, path);
    if (!real || root_statvfs(root, real, &state))
        return (struct mount){0};
    struct mount best = {0};
    struct mounts mounts = mount_list(arena, root);
    vec_each (mount, &mounts)
        if (path_is_within(real, mount->point) &&
            (!best.point || strlen(mount->point) >= strlen(best.point)))
            best = *mount;
    best.point = best.point ? best.point : top_of_device(arena, root, real);
    best.read_only = state.f_flag & ST_RDONLY;
    return best;
}
