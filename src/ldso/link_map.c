/* An object is known by each name that it was asked for, by its soname and by its inode. */
#include "ldso/link_map.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"

static struct dso *live(struct dso *dso)
{
    return dso && !dso->removed ? dso : NULL;
}

void link_remember(struct link_map *link, struct map *map, const char *key, struct dso *dso)
{
    void **place = key ? map_place(link->arena, map, key) : NULL;
    if (place && !live(*place))
        *place = dso;
}

/* musl is one file, which also answers to the names of the parts that glibc has. */
struct dso *link_named(const struct link_map *link, const char *name)
{
    if (link->inputs.loader->musl && !strchr(name, '/') && known_object_is(name, KNOWN_MUSL_ALIAS))
        return link->interpreter;
    return live(map_get(&link->names, name));
}

struct dso *link_with_file(const struct link_map *link, const struct library *library)
{
    return live(map_get(&link->identities, library->identity));
}

struct dso *link_at(const struct link_map *link, const char *path)
{
    path = path_from(link->arena, link->inputs.directory, path);
    return link_with_file(link, file_cache_get(link->inputs.loader->files, path));
}

void link_truncate(struct link_map *link, size_t count)
{
    for (; link->dsos.count > count; link->dsos.count--)
        link->dsos.at[link->dsos.count - 1]->removed = true;
}

struct dsos link_closure(struct link_map *link, struct dso *dso)
{
    struct dsos closure = {0};
    dso->mark = ++link->marks;
    vec_add(link->arena, &closure, dso);
    for (size_t i = 0; i < closure.count; i++) {
        const struct dso *needer = closure.at[i];
        vec_each (need, &needer->needs) {
            if ((*need)->mark != link->marks)
                vec_add(link->arena, &closure, *need);
            (*need)->mark = link->marks;
        }
    }
    return closure;
}

struct dsos link_scope(struct link_map *link, struct dso *dso)
{
    struct dsos scope = {0};
    link_closure(link, dso->group);
    vec_each (other, &link->dsos)
        if (dso_is_sound(*other) && ((*other)->global || (*other)->mark == link->marks))
            vec_add(link->arena, &scope, *other);
    return scope;
}

struct strings link_chain(struct arena *arena, const struct dso *dso)
{
    struct strings upwards = {0}, chain = {0};
    for (; dso; dso = dso->parent)
        vec_add(arena, &upwards, dso->file.path);
    vec_each_reversed (path, &upwards)
        vec_add(arena, &chain, *path);
    return chain;
}
