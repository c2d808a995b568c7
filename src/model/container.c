/* Paths are compared as they are spelled. The collector adds a mount for one that links mislead. */
#include "model/container.h"

#include <string.h>

#include "base/text.h"

const struct container_mount *container_mount_of(const struct container *container,
                                                 const char *path)
{
    const struct container_mount *best = NULL;
    vec_each (mount, &container->mounts)
        if (path && path_is_within(path, mount->point) &&
            (!best || strlen(mount->point) >= strlen(best->point)))
            best = mount;
    return best;
}

const char *container_host_path(struct arena *arena, const struct container *container,
                                const char *path)
{
    const struct container_mount *mount = container_mount_of(container, path);
    if (!mount)
        return container->mounts.count ? NULL : path;
    return mount->host_path ? path_moved(arena, path, mount->point, mount->host_path) : NULL;
}

const struct unbound_path *container_unbound(const struct container *container, const char *wanted)
{
    vec_each (unbound, &container->unbound)
        if (wanted && text_equal(unbound->wanted, wanted))
            return unbound;
    return NULL;
}

bool container_has_image(const struct container *container)
{
    vec_each (mount, &container->mounts)
        if (mount->of_image)
            return true;
    return false;
}

bool container_has_brought(const struct container *container, const char *path)
{
    const struct container_mount *mount = container_mount_of(container, path);
    return mount && mount->of_image;
}

bool container_has_bound(const struct container *container, const char *path)
{
    const struct container_mount *mount = container_mount_of(container, path);
    return mount && mount->host_path && !mount->of_image;
}
