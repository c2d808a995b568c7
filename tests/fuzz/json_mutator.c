/* Changed bytes mostly break JSON's syntax, which is Jansson's business. This changes the values of
 * one of the objects in the input instead, and leaves the syntax whole. */
#include <jansson.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/vec.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t limit);

enum { TEXT_LIMIT = 400 };

/* A member of an object, or without a key an item of an array. */
struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
};
struct places VEC(struct place);

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

/* One item stands for each array, or long lists would draw all the changes. */
static void list_places(struct arena *arena, json_t *parent, struct places *places, unsigned *seed)
{
    struct place place = {.parent = parent};
    if (json_array_size(parent)) {
        place.index = below(seed, json_array_size(parent));
        place.value = json_array_get(parent, place.index);
        vec_add(arena, places, place);
        list_places(arena, place.value, places, seed);
    }
    json_object_foreach(parent, place.key, place.value)
    {
        vec_add(arena, places, place);
        list_places(arena, place.value, places, seed);
    }
}

static json_t *changed_text(const char *old)
{
    char text[TEXT_LIMIT];
    size_t size = strnlen(old, sizeof text);
    size = LLVMFuzzerMutate(memcpy(text, old, size), size, sizeof text);
    return json_stringn(text, strnlen(text, size));
}

/* May be NULL, which leaves the old value. */
static json_t *changed_value(const json_t *old, unsigned *seed)
{
    static const json_int_t edges[] = {0,   1,  2,  3,      9,       11,      65,        127,
                                       700, -1, -2, 100000, INT_MAX, INT_MIN, LLONG_MAX, LLONG_MIN};
    switch (json_typeof(old)) {
    case JSON_STRING:
        return below(seed, 8) ? changed_text(json_string_value(old)) : json_string("");
    case JSON_INTEGER:
        return json_integer(below(seed, 2) ? edges[below(seed, COUNT_OF(edges))]
                                           : (json_int_t)below(seed, 1000));
    case JSON_REAL:
        return json_real(below(seed, 2) ? 0 : below(seed, 2) ? 1e308 : -1e308);
    case JSON_ARRAY:
        return json_array();
    case JSON_OBJECT:
        return json_object();
    case JSON_NULL:
        return json_string("text");
    default:
        return json_boolean(json_is_false(old));
    }
}

static void change(json_t *root, unsigned *seed)
{
    SCRATCH_ARENA(arena);
    struct places places = {0};
    list_places(&arena, root, &places, seed);
    if (!places.count)
        return;
    const struct place *place = &places.at[below(seed, places.count)];
    size_t way = below(seed, 8);
    if (way == 0 && place->key)
        json_object_del(place->parent, place->key);
    else if (way == 0)
        json_array_remove(place->parent, place->index);
    else if (place->key)
        json_object_set_new(place->parent, place->key,
                            way == 1 ? json_null() : changed_value(place->value, seed));
    else if (way < 4)
        json_array_append_new(place->parent, json_deep_copy(place->value));
    else
        json_array_set_new(place->parent, place->index, changed_value(place->value, seed));
}

/* The object that starts a file or a field of a record, at or before `*start`. */
static json_t *object_around(const char *text, size_t size, size_t *start, size_t *length)
{
    json_error_t end;
    while (*start && !(text[*start] == '{' && (!text[*start - 1] || text[*start - 1] == '\t')))
        --*start;
    json_t *root = json_loadb(text + *start, size - *start, JSON_DISABLE_EOF_CHECK, &end);
    *length = end.position;
    return root;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed)
{
    size_t start = size ? below(&seed, size) : 0, length;
    json_t *root = below(&seed, 8) ? object_around((char *)bytes, size, &start, &length) : NULL;
    if (!root)
        return LLVMFuzzerMutate(bytes, size, limit);
    for (size_t count = 1 + below(&seed, 4); count--;)
        change(root, &seed);
    char *text = must_have(json_dumps(root, JSON_COMPACT));
    size_t new_length = strlen(text);
    if (size - length + new_length <= limit) {
        memmove(bytes + start + new_length, bytes + start + length, size - start - length);
        memcpy(bytes + start, text, new_length); // NOLINT(bugprone-not-null-terminated-result)
        size += new_length - length;
    }
    free(text);
    json_decref(root);
    return size;
}

/* Two files, to be merged and compared. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t limit, unsigned seed)
{
    (void)seed;
    first_size = strnlen((const char *)first, first_size);
    second_size = strnlen((const char *)second, second_size);
    if (first_size + 1 + second_size > limit)
        return 0;
    memcpy(out, first, first_size);
    out[first_size] = 0;
    memcpy(out + first_size + 1, second, second_size);
    return first_size + 1 + second_size;
}
