/* The loader's search for one name. */
#pragma once

#include "ldso/folders.h"
#include "ldso/link_map.h"

struct hit {
    struct library *library;
    struct copy file;
    const char *entry;
};

/* A list of folders that the search went through. The cache has no list. */
struct stop {
    struct folder_list *list;
    enum source source;
    struct node *owner;
};

struct search {
    struct link_map *link;
    const char *name;
    bool exhaustive, found;
    size_t winner;
    struct VEC(struct hit) hits;   /* every file of that name, sound or not, in order */
    struct VEC(struct stop) stops; /* only if exhaustive */
};

void search_prepare(struct link_map *link);
/* Stops where the loader would. `directory` may be NULL. */
struct search search_first(struct link_map *link, struct node *needer, const char *name,
                           const char *directory);
/* Goes on to the end, to see what the winner shadows. */
struct search search_all(struct link_map *link, struct node *needer, const char *name);
const struct hit *search_winner(const struct search *search);

/* With $ORIGIN, $LIB and $PLATFORM replaced. NULL if the loader would drop the text. */
const char *search_expand(const struct link_map *link, const struct node *node, const char *text);
/* The object's own RUNPATH or RPATH, or NULL. */
struct folder_list *search_own_list(struct link_map *link, struct node *node);
/* Whether that list also serves the objects below it. */
bool search_passes_on(const struct link_map *link, const struct node *node);
