/* The model of the loader's link map: which files it maps, in which order, and why. */
#pragma once

#include "ldso/loader.h"

/* A library to take for a name, whatever the search would give. */
struct pin {
    const char *name, *path;
};
struct pins VEC(struct pin);

/* Everything outside the files that the outcome depends on. */
struct link_inputs {
    struct loader *loader;
    const char *program, *directory;
    const char *origin;                 /* the program's $ORIGIN */
    const char *library_path, *preload; /* NULL if unset */
    bool binds_now;                     /* LD_BIND_NOW */
    bool path_is_argument; /* of a loader that was run by name: no variable overrides it */
    bool secure;           /* AT_SECURE */
    bool hostless;         /* `program` is a library */
    struct pins pins;
};

/* An object in the link map, or a request that found none. */
struct node {
    const char *name;        /* as it was first asked for */
    struct library *library; /* NULL if none was found */
    struct copy file;
    const char *entry;     /* of the path list or LD_PRELOAD that led to it, as written */
    const char *directory; /* at the dlopen that named it; NULL for the one at start-up */
    struct node *parent;   /* that asked first */
    struct node *root;     /* the program, or what the dlopen that loaded it named */
    struct node *heir_of;  /* the nearest object above whose RPATH applies here too */
    struct VEC(struct node *) needs;
    struct folder_list *own_list;
    size_t index;
    int call;     /* of a root: the index of the process's call that opened it, or -1 */
    bool adopted; /* a root that the process had, with no call to account for it */
    bool listed, global, optional, removed;
    unsigned mark;
};
struct nodes VEC(struct node *);

struct link_map {
    struct arena *arena;
    struct link_inputs inputs;
    struct nodes nodes; /* in load order */
    struct node *program, *interpreter;
    struct folder_list *library_path, *default_path;
    struct map names, identities;
    unsigned marks;
};

/* Maps what the loader maps at start-up. Unlike the loader, it goes on after a failure. */
struct link_map *link_start(struct arena *arena, const struct link_inputs *inputs);
/* dlopen. `directory` is the working directory at the time, or NULL. */
struct node *link_open(struct link_map *link, struct node *caller, const char *name,
                       const char *directory);
/* Undoes a dlopen that failed: removes all but the first `count` nodes. */
void link_truncate(struct link_map *link, size_t count);

/* NULL if no object has this name or soname, or is this file. */
struct node *link_named(const struct link_map *link, const char *name);
struct node *link_at(const struct link_map *link, const char *path);

/* `node` and all that it needs, breadth first. */
struct nodes link_closure(struct link_map *link, struct node *node);
/* The objects in which a symbol of `node` is looked up. */
struct nodes link_scope(struct link_map *link, struct node *node);
/* The paths from the program down to `node`. */
struct strings link_chain(struct arena *arena, const struct node *node);

static inline bool node_is_sound(const struct node *node)
{
    return node->library && !node->file.flaw;
}

static inline bool node_is_preloaded(const struct node *node)
{
    return node->file.source == SOURCE_PRELOAD || node->file.source == SOURCE_PRELOAD_FILE;
}
