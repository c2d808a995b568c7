/* Growing arrays in an arena. Growth moves the items, so link them by index. */
#pragma once

#include "base/arena.h"

#define VEC(type)                                                                                  \
    {                                                                                              \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                         \
        size_t count, capacity;                                                                    \
    }

/* The layout that every VEC shares. */
struct __attribute__((may_alias)) vec VEC(void);
struct strings VEC(const char *);
struct numbers VEC(int);

void *vec_grow(struct arena *arena, struct vec *vec, size_t item_size)
    __attribute__((returns_nonnull));

void vec_make_room(struct arena *arena, struct vec *vec, size_t item_size, size_t more);

/* If it is full, makes room for so many more at once. */
#define vec_expect(arena, v, more) vec_make_room(arena, (struct vec *)(v), sizeof *(v)->at, more)
/* Appends a zeroed item and returns its address. */
#define vec_push(arena, v)                                                                         \
    ((__typeof__((v)->at))vec_grow(arena, (struct vec *)(v), sizeof *(v)->at))
#define vec_add(arena, v, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(v)->at) vec_item_ = __VA_ARGS__;                                              \
        *vec_push(arena, v) = vec_item_;                                                           \
    } while (0)
#define vec_last(v) ((v)->count ? &(v)->at[(v)->count - 1] : NULL)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define vec_each(item, v)                                                                          \
    for (__typeof__(*(v)->at) *item = (v)->at; (v)->count && item < (v)->at + (v)->count; item++)
#define vec_each_reversed(item, v)                                                                 \
    for (__typeof__(*(v)->at) *item = vec_last(v); item; item = item == (v)->at ? NULL : item - 1)
// NOLINTEND(bugprone-macro-parentheses)

bool numbers_contain(const struct numbers *numbers, int number);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
