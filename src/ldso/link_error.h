/* What would make the loader refuse a link map. */
#pragma once

#include "ldso/link_map.h"

struct link_error {
    enum obstacle_kind kind;
    const char *name;     /* of the library, version or symbol */
    const char *version;  /* of the symbol */
    struct dso *needer;   /* NULL only for a fault of the program's own file */
    struct dso *provider; /* the object at fault or expected to provide; may be NULL */
    bool deferred;        /* the loader goes on, at least until a function is called */
};
struct link_errors VEC(struct link_error);

/* Those of the dsos from `first` on, in the order that the loader meets them. */
struct link_errors link_errors_find(struct link_map *link, size_t first);
/* Only those of the files themselves, which needs no symbol table. */
struct link_errors link_errors_of_files(struct link_map *link, size_t first);
/* NULL if none has this kind and name. */
const struct link_error *link_errors_named(const struct link_errors *errors,
                                           enum obstacle_kind kind, const char *name);
/* The kind of obstacle that a flaw of a file is. */
enum obstacle_kind link_error_kind(enum flaw flaw);
/* Libraries that need each other, with the first one again at the end; empty if none do. */
struct strings link_error_cycle(struct link_map *link);
