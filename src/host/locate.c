/* The parts are found relative to the executable, so that an installed tree can be moved. */
#include "host/locate.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

const char *locate_program(struct arena *arena, const char *name, const char *list)
{
    struct stat status;
    if (strchr(name, '/'))
        return stat(name, &status) == 0 || errno != ENOENT ? name : NULL;
    const char *unusable = NULL;
    struct strings folders = text_split(arena, list ? list : "/usr/local/bin:/usr/bin:/bin", ":");
    vec_each (folder, &folders) {
        const char *path = path_from(arena, **folder ? *folder : ".", name);
        if (!*name || stat(path, &status) || S_ISDIR(status.st_mode))
            continue;
        if (access(path, X_OK) == 0)
            return path;
        unusable = unusable ? unusable : path;
    }
    return unusable;
}

const char *locate_self(struct arena *arena)
{
    const char *self = file_link_target(arena, "/proc/self/exe");
    return self ? self : file_real_path(arena, (const char *)getauxval(AT_EXECFN));
}

static const char *own_folder(struct arena *arena)
{
    const char *self = locate_self(arena);
    return self ? path_folder(arena, self) : NULL;
}

const char *locate_prefix(struct arena *arena)
{
    const char *folder = own_folder(arena);
    return text_ends(folder, "/bin") ? path_folder(arena, folder) : NULL;
}

const char *locate_part(struct arena *arena, const char *source_folder, const char *name)
{
    const char *folder = own_folder(arena);
    if (!folder)
        return NULL;
    const char *built = arena_printf(arena, "%s/%s/%s", folder, source_folder, name);
    const char *installed =
        arena_printf(arena, "%s/lib/cudiag/%s", path_folder(arena, folder), name);
    return access(installed, R_OK) == 0 ? installed : access(built, R_OK) == 0 ? built : NULL;
}
