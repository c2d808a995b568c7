/* A mount shows a folder of a file system. If one of ours shows that folder too, it is the host's.
 * The image is whatever holds the loader, or "/" for a static program. */
#include "host/container.h"

#include <string.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"
#include "host/mount.h"
#include "host/unbound.h"

/* Only the same path is trusted to the tables, since a look may wait for a dead server. */
static const char *host_path_of(struct arena *arena, const struct root *root,
                                const struct mounts *hosts, const struct mount *mount)
{
    struct strings paths = {0};
    vec_each (host, hosts)
        if (text_equal(host->device, mount->device) &&
            path_is_within(mount->subtree, host->subtree))
            vec_add(arena, &paths, path_moved(arena, mount->subtree, host->subtree, host->point));
    if (strings_contain(&paths, mount->point))
        return mount->point;
    vec_each (path, &paths)
        if (file_same(*path, root_path(arena, root, mount->point)))
            return *path;
    return NULL;
}

static void add_unless_implied(struct arena *arena, struct container *container,
                               struct container_mount mount)
{
    SCRATCH_ARENA(scratch);
    const struct container_mount *above = container_mount_of(container, mount.point);
    const char *implied = container_host_path(&scratch, container, mount.point);
    if (above && above->of_image == mount.of_image &&
        (implied ? text_equal(implied, mount.host_path) : !mount.host_path))
        return;
    mount.point = arena_strdup(arena, mount.point);
    mount.host_path = arena_strdup(arena, mount.host_path);
    vec_add(arena, &container->mounts, mount);
}

/* A chroot's table lacks the mount that holds its root. */
static struct container list_mounts(struct arena *arena, const struct root *root)
{
    struct container all = {0};
    struct mounts hosts = mount_list(arena, NULL), own = mount_list(arena, root);
    bool has_top = false;
    vec_each (mount, &own)
        has_top |= text_equal(mount->point, "/");
    if (!has_top)
        vec_add(arena, &all.mounts,
                {.point = "/",
                 .host_path =
                     root->prefix && file_same(root->prefix, root->folder) ? root->prefix : NULL});
    vec_each (mount, &own)
        vec_add(arena, &all.mounts,
                {.point = mount->point, .host_path = host_path_of(arena, root, &hosts, mount)});
    return all;
}

/* An image may be bound in piece by piece, from one folder. Returns that folder, or NULL. */
static const char *mark_image(struct arena *arena, const struct process *process,
                              struct container *all)
{
    const char *loader = process->image.interpreter ? process->image.interpreter : "/";
    const char *real = root_real_path(arena, process->root, loader);
    const struct container_mount *home = container_mount_of(all, real ? real : loader);
    if (!home || text_equal(home->host_path, home->point))
        return NULL;
    const char *folder = home->host_path;
    if (folder && home->point[1])
        folder = text_ends(folder, home->point)
                     ? arena_strndup(arena, folder, strlen(folder) - strlen(home->point))
                     : NULL;
    vec_each (mount, &all->mounts)
        mount->of_image =
            mount == home ||
            (folder && text_equal(mount->host_path, path_moved(arena, mount->point, "/", folder)));
    return folder;
}

/* Apptainer sets Singularity's variables too. */
static struct container describe_mounts(struct arena *arena, const struct process *process,
                                        struct container all)
{
    struct container container = {0};
    const char *image = mark_image(arena, process, &all);
    if (!image && container_has_image(&all))
        image = strings_value(&process->private_environment, "SINGULARITY_CONTAINER");
    container.image = arena_strdup(arena, image);
    vec_each (mount, &all.mounts)
        add_unless_implied(arena, &container, *mount);
    return container;
}

/* /lib is often a link to /usr/lib, and a library may be one to another mount. */
static void follow_links(struct arena *arena, struct process *process, const char *path)
{
    SCRATCH_ARENA(scratch);
    struct container *container = &process->container;
    const char *real = path && *path == '/' ? root_real_path(&scratch, process->root, path) : NULL;
    const struct container_mount *mount = container_mount_of(container, real);
    if (mount && mount != container_mount_of(container, path))
        add_unless_implied(arena, container,
                           (struct container_mount){path,
                                                    container_host_path(&scratch, container, real),
                                                    mount->of_image});
}

static void describe_paths(struct arena *arena, const struct processes *run,
                           struct process *process)
{
    follow_links(arena, process, process->cuda.search.chosen.file.path);
    if (!outcome_failed(&process->outcome))
        return;
    vec_each (object, &process->objects)
        follow_links(arena, process, object->path);
    vec_each (obstacle, &process->loading.obstacles) {
        follow_links(arena, process, obstacle->file.path);
        vec_each (path, &obstacle->chain)
            follow_links(arena, process, *path);
    }
    unbound_find(arena, run, process);
}

void container_describe_all(struct arena *arena, struct processes *processes)
{
    SCRATCH_ARENA(scratch);
    const struct root *listed = NULL;
    struct container all = {0};
    vec_each (process, processes) {
        if (!process->root || process->skips_files)
            continue;
        if (!root_equal(listed, process->root))
            all = list_mounts(&scratch, listed = process->root);
        vec_each (mount, &all.mounts)
            mount->of_image = false;
        process->container = describe_mounts(arena, process, all);
        describe_paths(arena, processes, process);
    }
}
