/* Changes the strings of a struct, by its table. */
#include "report/json/schema.h"

#include <string.h>

#include "model/finding.h"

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
