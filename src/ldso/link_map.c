/* Loads dependencies breadth first, and reuses an object by name, soname or inode. */
#include "ldso/link_map.h"

#include <string.h>

#include "base/text.h"
#include "ldso/search.h"

static struct dso *live(struct dso *dso)
{
    return dso && !dso->removed ? dso : NULL;
}

static void remember(struct link_map *link, struct map *map, const char *key, struct dso *dso)
{
    void **place = key ? map_place(link->arena, map, key) : NULL;
    if (place && !live(*place))
        *place = dso;
}

/* musl is one file, which also answers to the names of the parts that glibc has. */
static const char *const parts_of_musl[] = {"libc.",  "libpthread.", "librt.",   "libm.",
                                            "libdl.", "libutil.",    "libxnet.", NULL};

struct dso *link_named(const struct link_map *link, const char *name)
{
    if (link->inputs.loader->musl && text_starts_any(name, parts_of_musl))
        return link->interpreter;
    return live(map_get(&link->names, name));
}

struct dso *link_at(const struct link_map *link, const char *path)
{
    path = path_from(link->arena, link->inputs.directory, path);
    return live(
        map_get(&link->identities, file_cache_get(link->inputs.loader->files, path)->identity));
}

static struct dso *new_dso(struct link_map *link, const char *name,
                           const struct candidate *candidate)
{
    struct dso *dso = arena_alloc(link->arena, sizeof *dso);
    dso->name = name;
    dso->call = -1;
    if (!candidate)
        return dso;
    dso->library = candidate->library;
    dso->file = candidate->file;
    dso->entry = candidate->entry;
    remember(link, &link->identities, candidate->library->identity, dso);
    remember(link, &link->names, candidate->file.path, dso);
    remember(link, &link->names, candidate->library->soname, dso);
    return dso;
}

static void append_dso(struct link_map *link, struct dso *dso, struct dso *parent)
{
    dso->listed = true;
    dso->parent = parent;
    dso->group = parent ? parent->group : dso;
    dso->index = link->dsos.count;
    if (parent)
        dso->rpath_parent = search_passes_on(link, parent) ? parent : parent->rpath_parent;
    vec_add(link->arena, &link->dsos, dso);
}

static struct dso *request(struct link_map *link, struct dso *needer, const char *written,
                           const char *directory)
{
    const char *name = search_expand(link, needer, written);
    name = name ? name : written;
    struct dso *dso = link_named(link, name);
    if (!dso) {
        struct search search = search_first(link, needer, name, directory);
        const struct candidate *candidate = search_winner(&search);
        dso = candidate ? live(map_get(&link->identities, candidate->library->identity)) : NULL;
        dso = dso ? dso : new_dso(link, name, candidate);
        if (candidate)
            remember(link, &link->names, name, dso);
    }
    if (!dso->listed)
        append_dso(link, dso, needer);
    return dso;
}

static void request_needs(struct link_map *link, struct dso *dso)
{
    vec_each (name, &dso->library->needed)
        vec_add(link->arena, &dso->needs, request(link, dso, *name, NULL));
    vec_each (name, &dso->library->optional) {
        struct dso *auxiliary = request(link, dso, *name, NULL);
        auxiliary->optional = auxiliary->parent == dso;
        vec_add(link->arena, &dso->needs, auxiliary);
    }
}

static void load_needs(struct link_map *link, size_t first)
{
    for (size_t i = first; i < link->dsos.count; i++) {
        struct dso *dso = link->dsos.at[i];
        /* A truncated file may still load, if only its last page is short. */
        if (dso->library && (!dso->file.flaw || dso->file.flaw == FLAW_TRUNCATED))
            request_needs(link, dso);
    }
}

static void preload(struct link_map *link, const struct strings *names, enum source source)
{
    vec_each (name, names) {
        size_t count = link->dsos.count;
        struct dso *dso = **name ? request(link, link->program, *name, NULL) : NULL;
        if (dso && link->dsos.count > count) {
            dso->optional = true;
            dso->entry = *name;
            dso->file.source = source;
            dso->file.owner = NULL;
        }
    }
}

static struct dso *given_dso(struct link_map *link, const char *path, enum source source)
{
    struct candidate candidate = {.library = file_cache_get(link->inputs.loader->files, path)};
    candidate.file = candidate.library->file;
    candidate.file.path = path;
    candidate.file.source = source;
    return new_dso(link, path, &candidate);
}

struct link_map *link_start(struct arena *arena, const struct link_inputs *inputs)
{
    struct link_map *link = arena_alloc(arena, sizeof *link);
    *link = (struct link_map){.arena = arena, .inputs = *inputs};
    link->program = given_dso(link, inputs->program, SOURCE_PROGRAM);
    link->interpreter = given_dso(link, inputs->loader->path, SOURCE_INTERPRETER);
    append_dso(link, link->program, NULL);
    search_prepare(link);
    struct strings preloads = text_split(arena, inputs->secure ? NULL : inputs->preload, " :");
    preload(link, &preloads, SOURCE_PRELOAD);
    preload(link, &inputs->loader->preloads, SOURCE_PRELOAD_FILE);
    load_needs(link, 0);
    if (!link->interpreter->listed)
        append_dso(link, link->interpreter, link->program);
    vec_each (dso, &link->dsos)
        (*dso)->global = true;
    return link;
}

struct dso *link_open(struct link_map *link, struct dso *caller, const char *name,
                      const char *directory)
{
    size_t first = link->dsos.count;
    struct dso *dso = request(link, caller, name, directory);
    if (link->dsos.count > first) {
        /* glibc uses the caller's RPATH to find this object, but not for what it needs. */
        dso->group = dso;
        dso->directory = directory;
        dso->rpath_parent = link->inputs.loader->musl ? dso->rpath_parent : NULL;
        load_needs(link, first);
    }
    for (size_t i = first; i < link->dsos.count; i++)
        if (dso_is_sound(link->dsos.at[i]) && link->dsos.at[i]->library->flags_1 & DF_1_NOOPEN)
            link->dsos.at[i]->file.flaw = FLAW_NO_DLOPEN;
    return dso;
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
