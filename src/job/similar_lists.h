/* Keeps many lists of properties in the room that their differences take. */
#pragma once

#include <stddef.h>

struct growing_bytes {
    char *at;
    size_t size, capacity;
};

/* Ready for use when zeroed. */
struct similar_lists {
    struct growing_bytes kept, rebuilt;
    size_t model, model_length; /* the list that new ones are compared with */
    size_t spent;               /* on bytes that it lacks */
};

/* Returns the place by which to get it back. */
size_t similar_lists_add(struct similar_lists *lists, const char *list);
/* It lasts until the next call. */
const char *similar_lists_get(struct similar_lists *lists, size_t place);
/* Drops the lists, and keeps the memory. */
void similar_lists_clear(struct similar_lists *lists);
void similar_lists_free(struct similar_lists *lists);
