/* A path is made of the tables' own names and of indices, each followed by a dot. */
#include "report/json/unknown.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool has_index(const char *path)
{
    for (; *path; path = strchr(path, '.') + 1)
        if (*path >= '0' && *path <= '9')
            return true;
    return false;
}

/* A struct that had only unknown members was left out, and is made again. A list is not. */
static json_t *object_at(json_t *json, const char *path)
{
    SCRATCH_ARENA(scratch);
    if (!json || !*path)
        return json;
    const char *rest = strchr(path, '.') + 1,
               *step = arena_strndup(&scratch, path, rest - path - 1);
    if (json_is_array(json))
        return object_at(json_array_get(json, strtoul(step, NULL, 10)), rest);
    if (!json_object_get(json, step) && !has_index(rest))
        json_object_set_new(json, step, json_object());
    return object_at(json_object_get(json, step), rest);
}

void unknowns_restore(json_t *root, const struct unknowns *unknowns)
{
    vec_each (unknown, unknowns) {
        json_t *parent = object_at(root, unknown->parent);
        const char *written = json_string_value(json_object_get(parent, unknown->name));
        if (parent && unknown->json)
            json_object_set_new(parent, unknown->name,
                                json_loads(unknown->json, JSON_DECODE_ANY, NULL));
        else if (text_equal(written, UNKNOWN_NAME))
            json_object_set_new(parent, unknown->name, json_string(unknown->value));
    }
}

void unknowns_move(struct arena *arena, const struct unknowns *unknowns, const char *from,
                   const char *to, struct unknowns *moved)
{
    vec_each (unknown, unknowns)
        if (text_starts(unknown->parent, from))
            vec_add(arena, moved,
                    {arena_printf(arena, "%s%s", to, unknown->parent + strlen(from)), unknown->name,
                     unknown->value, unknown->json});
}

struct unknowns unknowns_without(struct arena *arena, const struct unknowns *unknowns,
                                 const char *path)
{
    struct unknowns rest = {0};
    vec_each (unknown, unknowns)
        if (!text_starts(unknown->parent, path))
            vec_add(arena, &rest, *unknown);
    return rest;
}

const struct unknown *unknowns_find_value(const struct unknowns *unknowns, const char *path)
{
    vec_each (unknown, unknowns)
        if (unknown->value && text_starts(unknown->parent, path))
            return unknown;
    return NULL;
}
