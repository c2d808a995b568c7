/* From JSON to a struct, by its table. A later release may add names and enumerated values, but
 * never changes a type: so the former are kept as unknown, and the latter is damage. */
#include "report/json/schema.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "model/finding.h"

struct reader {
    struct arena *arena;
    struct unknowns *unknowns;
    struct error *error;
};

/* The way from the top to an object. The top itself is NULL. */
struct place {
    const struct place *outer;
    const char *name;
    long index; /* in the list of that name, or -1 */
};

static bool read_struct(const struct reader *reader, const struct place *place,
                        const struct schema *schema, const json_t *object, void *value);

static const char *path_of(struct arena *arena, const struct place *place)
{
    if (!place)
        return "";
    const char *outer = path_of(arena, place->outer);
    return place->index < 0 ? arena_printf(arena, "%s%s.", outer, place->name)
                            : arena_printf(arena, "%s%s.%ld.", outer, place->name, place->index);
}

static bool read_list(const struct reader *reader, const struct place *place,
                      const struct field *field, const json_t *array, struct vec *list)
{
    struct arena *arena = reader->arena;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!field->schema && json_is_string(item))
            vec_add(arena, (struct strings *)list, arena_strdup(arena, json_string_value(item)));
        else if (!field->schema ||
                 !read_struct(reader, &(struct place){place, field->name, (long)i}, field->schema,
                              item, vec_grow(arena, list, field->schema->size)))
            return false;
    }
    return json_is_array(array);
}

static bool read_facts(struct arena *arena, const json_t *object, struct facts *facts)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        if (!json_is_string(value))
            return false;
        vec_add(arena, facts,
                {arena_strdup(arena, name), arena_strdup(arena, json_string_value(value))});
    }
    return json_is_object(object);
}

static bool read_enum(const struct reader *reader, const struct place *place,
                      const struct field *field, const char *text, int *value)
{
    struct arena *arena = reader->arena;
    for (*value = 0; field->names[*value]; ++*value)
        if (text_equal(field->names[*value], text))
            return true;
    *value = ENUM_UNKNOWN;
    vec_add(arena, reader->unknowns,
            {path_of(arena, place), field->name, .value = arena_strdup(arena, text)});
    return true;
}

static bool read_value(const struct reader *reader, const struct place *place,
                       const struct field *field, const json_t *json, void *value)
{
    const char *text = json_string_value(json);
    char *end = NULL;
    switch (field->kind) {
    case FIELD_STRING:
        *(const char **)value = arena_strdup(reader->arena, text);
        return text || json_is_null(json);
    case FIELD_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_INT:
        *(int *)value = (int)json_integer_value(json);
        return json_is_integer(json) && *(int *)value == json_integer_value(json);
    case FIELD_INT64:
        *(int64_t *)value = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_ADDRESS:
        *(uint64_t *)value = text ? strtoull(text, &end, 16) : 0;
        return text && end != text && !*end;
    case FIELD_DOUBLE:
        *(double *)value = json_is_null(json) ? NAN : json_number_value(json);
        return json_is_number(json) || json_is_null(json);
    case FIELD_ENUM:
        return text && read_enum(reader, place, field, text, value);
    case FIELD_TRISTATE:
        *(int *)value = json_is_true(json) ? 2 : 1;
        return json_is_boolean(json);
    case FIELD_STRUCT:
        return read_struct(reader, &(struct place){place, field->name, -1}, field->schema, json,
                           value);
    case FIELD_FACTS:
        return read_facts(reader->arena, json, value);
    default:
        return read_list(reader, place, field, json, value);
    }
}

static bool read_member(const struct reader *reader, const struct place *place,
                        const struct field *field, const json_t *json, void *member)
{
    if (!json && field->presence == UNLESS_NEGATIVE)
        *(int *)member = -1;
    if (field->presence == REQUIRED && (!json || json_is_null(json)))
        return error_set(reader->error, "\"%s\" is missing", field->name);
    if (!json || (field->presence == NULL_IF_ZERO && json_is_null(json)) ||
        read_value(reader, place, field, json, member))
        return true;
    /* The innermost name says most. */
    return *reader->error->text ? false
                                : error_set(reader->error, "\"%s\" has a wrong value", field->name);
}

static bool has_field(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (text_equal(schema->fields[i].name, name))
            return true;
    return false;
}

static void keep_unknown_names(const struct reader *reader, const struct place *place,
                               const struct schema *schema, const json_t *object)
{
    struct arena *arena = reader->arena;
    const char *parent = path_of(arena, place), *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        if (has_field(schema, name))
            continue;
        char *json = must_have(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
        vec_add(arena, reader->unknowns,
                {parent, arena_strdup(arena, name), .json = arena_strdup(arena, json)});
        free(json);
    }
}

static bool read_struct(const struct reader *reader, const struct place *place,
                        const struct schema *schema, const json_t *object, void *value)
{
    size_t known = 0;
    if (!json_is_object(object))
        return false;
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        const json_t *json = json_object_get(object, field->name);
        known += json != NULL;
        if (!read_member(reader, place, field, json, (char *)value + field->offset))
            return false;
    }
    if (known < json_object_size(object))
        keep_unknown_names(reader, place, schema, object);
    return true;
}

bool schema_read(struct arena *arena, const struct schema *schema, const json_t *object,
                 void *value, struct unknowns *unknowns, struct error *error)
{
    *error->text = 0;
    return read_struct(&(struct reader){arena, unknowns, error}, NULL, schema, object, value);
}
