/* Walks schema tables, in both directions. */
#include "report/json/schema.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/finding.h"

static json_t *write_string(const char *text)
{
    SCRATCH_ARENA(scratch);
    return text ? json_string_nocheck(text_as_utf8(&scratch, text)) : json_null();
}

static json_t *write_struct(const struct schema *schema, const void *value)
{
    json_t *object = must_have(json_object());
    schema_write(schema, value, object);
    return object;
}

static json_t *write_list(const struct field *field, const struct vec *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        json_t *item = field->schema
                           ? write_struct(field->schema, (char *)list->at + i * field->schema->size)
                           : write_string(((const char **)list->at)[i]);
        json_array_append_new(array, must_have(item));
    }
    return array;
}

static json_t *write_facts(const struct facts *facts)
{
    json_t *object = must_have(json_object());
    vec_each (fact, facts)
        if (fact->value)
            json_object_set_new_nocheck(object, fact->name, must_have(write_string(fact->value)));
    return object;
}

static json_t *write_value(const struct field *field, const void *value)
{
    char hex[20];
    switch (field->kind) {
    case FIELD_STRING:
        return write_string(*(const char *const *)value);
    case FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case FIELD_INT:
        if (field->presence == NULL_IF_ZERO && !*(const int *)value)
            return json_null();
        return json_integer(*(const int *)value);
    case FIELD_INT64:
        return json_integer(*(const int64_t *)value);
    case FIELD_ADDRESS:
        snprintf(hex, sizeof hex, "0x%" PRIx64, *(const uint64_t *)value);
        return json_string_nocheck(hex);
    case FIELD_DOUBLE:
        return isfinite(*(const double *)value) ? json_real(*(const double *)value) : json_null();
    case FIELD_ENUM:
        return json_string_nocheck(field->names[*(const int *)value]);
    case FIELD_TRISTATE:
        return json_boolean(*(const int *)value == 2);
    case FIELD_STRUCT:
        return write_struct(field->schema, value);
    case FIELD_FACTS:
        return write_facts(value);
    default:
        return write_list(field, value);
    }
}

static bool is_left_out(const struct field *field, const char *value)
{
    if (field->presence == UNLESS_NEGATIVE)
        return *(const int *)value < 0;
    if (field->presence != UNLESS_ZERO && field->kind != FIELD_TRISTATE)
        return false;
    if (field->kind == FIELD_LIST || field->kind == FIELD_STRINGS)
        return ((const struct vec *)value)->count == 0;
    return !value[0] && memcmp(value, value + 1, field->size - 1) == 0;
}

void schema_write(const struct schema *schema, const void *value, json_t *object)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        const char *member = (const char *)value + field->offset;
        if (!is_left_out(field, member))
            json_object_set_new_nocheck(object, field->name, must_have(write_value(field, member)));
    }
}

static bool read_list(struct arena *arena, const struct field *field, const json_t *array,
                      struct vec *list, struct error *error)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!field->schema && json_is_string(item))
            vec_add(arena, (struct strings *)list, arena_strdup(arena, json_string_value(item)));
        else if (!field->schema || !json_is_object(item) ||
                 !schema_read(arena, field->schema, item,
                              vec_grow(arena, list, field->schema->size), error))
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

static bool read_enum(const char *const *names, const char *name, int *value)
{
    for (*value = 0; names[*value]; ++*value)
        if (text_equal(names[*value], name))
            return true;
    return false;
}

static bool read_value(struct arena *arena, const struct field *field, const json_t *json,
                       void *value, struct error *error)
{
    const char *text = json_string_value(json);
    char *end = NULL;
    switch (field->kind) {
    case FIELD_STRING:
        *(const char **)value = arena_strdup(arena, text);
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
        return read_enum(field->names, text, value);
    case FIELD_TRISTATE:
        *(int *)value = json_is_true(json) ? 2 : 1;
        return json_is_boolean(json);
    case FIELD_STRUCT:
        return json_is_object(json) && schema_read(arena, field->schema, json, value, error);
    case FIELD_FACTS:
        return read_facts(arena, json, value);
    default:
        return read_list(arena, field, json, value, error);
    }
}

bool schema_read(struct arena *arena, const struct schema *schema, const json_t *object,
                 void *value, struct error *error)
{
    *error->text = 0;
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        void *member = (char *)value + field->offset;
        const json_t *json = json_object_get(object, field->name);
        if (!json && field->presence == UNLESS_NEGATIVE)
            *(int *)member = -1;
        if (field->presence == REQUIRED && (!json || json_is_null(json)))
            return error_set(error, "\"%s\" is missing", field->name);
        if (field->presence == NULL_IF_ZERO && json_is_null(json))
            continue;
        if (json && !read_value(arena, field, json, member, error))
            return *error->text ? false : error_set(error, "\"%s\" has a wrong value", field->name);
    }
    return true;
}

static void rewrite_list(const struct rewriter *rewriter, const struct field *field,
                         struct vec *list)
{
    size_t size = field->schema ? field->schema->size : sizeof(const char *);
    if (!list->count)
        return;
    list->at =
        memcpy(arena_alloc(rewriter->arena, list->count * size), list->at, list->count * size);
    list->capacity = list->count;
    for (size_t i = 0; i < list->count; i++) {
        void *item = (char *)list->at + i * size;
        if (field->schema)
            schema_rewrite(rewriter, field->schema, item);
        else
            *(const char **)item = rewriter->change(rewriter, field->name, i, *(const char **)item);
    }
}

static void rewrite_facts(const struct rewriter *rewriter, const char *name, struct facts *facts)
{
    struct facts copy = {0};
    vec_each (fact, facts)
        vec_add(rewriter->arena, &copy,
                {fact->name, rewriter->change(rewriter, name, 0, fact->value)});
    *facts = copy;
}

void schema_rewrite(const struct rewriter *rewriter, const struct schema *schema, void *value)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        void *member = (char *)value + field->offset;
        const char **text = member;
        if (field->kind == FIELD_STRING && *text)
            *text = rewriter->change(rewriter, field->name, 0, *text);
        else if (field->kind == FIELD_STRUCT)
            schema_rewrite(rewriter, field->schema, member);
        else if (field->kind == FIELD_LIST || field->kind == FIELD_STRINGS)
            rewrite_list(rewriter, field, member);
        else if (field->kind == FIELD_FACTS)
            rewrite_facts(rewriter, field->name, member);
    }
}
