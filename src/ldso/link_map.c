/* Loads dependencies breadth first, and reuses an object by name, soname or inode. */
#include "ldso/link_map.h"

#include <string.h>

#include "base/text.h"
#include "ldso/search.h"

static struct node *live(struct node *node)
{
    return node && !node->removed ? node : NULL;
}

static void remember(struct link_map *link, struct map *map, const char *key, struct node *node)
{
    void **place = key ? map_place(link->arena, map, key) : NULL;
    if (place && !live(*place))
        *place = node;
}

/* musl is one file, which also answers to the names of the parts that glibc has. */
static const char *const parts_of_musl[] = {"libc.",  "libpthread.", "librt.",   "libm.",
                                            "libdl.", "libutil.",    "libxnet.", NULL};

struct node *link_named(const struct link_map *link, const char *name)
{
    if (link->inputs.loader->musl && text_starts_any(name, parts_of_musl))
        return link->interpreter;
    return live(map_get(&link->names, name));
}

struct node *link_at(const struct link_map *link, const char *path)
{
    path = path_from(link->arena, link->inputs.directory, path);
    return live(map_get(&link->identities,
                        file_cache_get(link->inputs.loader->file_cache, path)->identity));
}

static struct node *new_node(struct link_map *link, const char *name, const struct hit *hit)
{
    struct node *node = arena_alloc(link->arena, sizeof *node);
    node->name = name;
    node->call = -1;
    if (!hit)
        return node;
    node->library = hit->library;
    node->file = hit->file;
    node->entry = hit->entry;
    remember(link, &link->identities, hit->library->identity, node);
    remember(link, &link->names, hit->file.path, node);
    remember(link, &link->names, hit->library->soname, node);
    return node;
}

static void enlist(struct link_map *link, struct node *node, struct node *parent)
{
    node->listed = true;
    node->parent = parent;
    node->root = parent ? parent->root : node;
    node->index = link->nodes.count;
    if (parent)
        node->heir_of = search_passes_on(link, parent) ? parent : parent->heir_of;
    vec_add(link->arena, &link->nodes, node);
}

static struct node *request(struct link_map *link, struct node *needer, const char *written,
                            const char *directory)
{
    const char *name = search_expand(link, needer, written);
    name = name ? name : written;
    struct node *node = link_named(link, name);
    if (!node) {
        struct search search = search_first(link, needer, name, directory);
        const struct hit *hit = search_winner(&search);
        node = hit ? live(map_get(&link->identities, hit->library->identity)) : NULL;
        node = node ? node : new_node(link, name, hit);
        if (hit)
            remember(link, &link->names, name, node);
    }
    if (!node->listed)
        enlist(link, node, needer);
    return node;
}

static void request_needs(struct link_map *link, struct node *node)
{
    vec_each (name, &node->library->needed)
        vec_add(link->arena, &node->needs, request(link, node, *name, NULL));
    vec_each (name, &node->library->optional) {
        struct node *auxiliary = request(link, node, *name, NULL);
        auxiliary->optional = auxiliary->parent == node;
        vec_add(link->arena, &node->needs, auxiliary);
    }
}

static void load_needs(struct link_map *link, size_t first)
{
    for (size_t i = first; i < link->nodes.count; i++) {
        struct node *node = link->nodes.at[i];
        /* A truncated file may still load, if only its last page is short. */
        if (node->library && (!node->file.flaw || node->file.flaw == FLAW_TRUNCATED))
            request_needs(link, node);
    }
}

static void preload(struct link_map *link, const struct strings *names, enum source source)
{
    vec_each (name, names) {
        size_t count = link->nodes.count;
        struct node *node = **name ? request(link, link->program, *name, NULL) : NULL;
        if (node && link->nodes.count > count) {
            node->optional = true;
            node->entry = *name;
            node->file.source = source;
            node->file.owner = NULL;
        }
    }
}

static struct node *given_node(struct link_map *link, const char *path, enum source source)
{
    struct hit hit = {.library = file_cache_get(link->inputs.loader->file_cache, path)};
    hit.file = hit.library->file;
    hit.file.path = path;
    hit.file.source = source;
    return new_node(link, path, &hit);
}

struct link_map *link_start(struct arena *arena, const struct link_inputs *inputs)
{
    struct link_map *link = arena_alloc(arena, sizeof *link);
    *link = (struct link_map){.arena = arena, .inputs = *inputs};
    link->program = given_node(link, inputs->program, SOURCE_PROGRAM);
    link->interpreter = given_node(link, inputs->loader->path, SOURCE_INTERPRETER);
    enlist(link, link->program, NULL);
    search_prepare(link);
    struct strings preloads = text_split(arena, inputs->secure ? NULL : inputs->preload, " :");
    preload(link, &preloads, SOURCE_PRELOAD);
    preload(link, &inputs->loader->preloads, SOURCE_PRELOAD_FILE);
    load_needs(link, 0);
    if (!link->interpreter->listed)
        enlist(link, link->interpreter, link->program);
    vec_each (node, &link->nodes)
        (*node)->global = true;
    return link;
}

struct node *link_open(struct link_map *link, struct node *caller, const char *name,
                       const char *directory)
{
    size_t first = link->nodes.count;
    struct node *node = request(link, caller, name, directory);
    if (link->nodes.count > first) {
        /* glibc uses the caller's RPATH to find this object, but not for what it needs. */
        node->root = node;
        node->directory = directory;
        node->heir_of = link->inputs.loader->musl ? node->heir_of : NULL;
        load_needs(link, first);
    }
    for (size_t i = first; i < link->nodes.count; i++)
        if (node_is_sound(link->nodes.at[i]) && link->nodes.at[i]->library->flags_1 & DF_1_NOOPEN)
            link->nodes.at[i]->file.flaw = FLAW_NO_DLOPEN;
    return node;
}

void link_truncate(struct link_map *link, size_t count)
{
    for (; link->nodes.count > count; link->nodes.count--)
        link->nodes.at[link->nodes.count - 1]->removed = true;
}

struct nodes link_closure(struct link_map *link, struct node *node)
{
    struct nodes closure = {0};
    node->mark = ++link->marks;
    vec_add(link->arena, &closure, node);
    for (size_t i = 0; i < closure.count; i++) {
        const struct node *needer = closure.at[i];
        vec_each (need, &needer->needs) {
            if ((*need)->mark != link->marks)
                vec_add(link->arena, &closure, *need);
            (*need)->mark = link->marks;
        }
    }
    return closure;
}

struct nodes link_scope(struct link_map *link, struct node *node)
{
    struct nodes scope = {0};
    link_closure(link, node->root);
    vec_each (other, &link->nodes)
        if (node_is_sound(*other) && ((*other)->global || (*other)->mark == link->marks))
            vec_add(link->arena, &scope, *other);
    return scope;
}

struct strings link_chain(struct arena *arena, const struct node *node)
{
    struct strings upwards = {0}, chain = {0};
    for (; node; node = node->parent)
        vec_add(arena, &upwards, node->file.path);
    vec_each_reversed (path, &upwards)
        vec_add(arena, &chain, *path);
    return chain;
}
