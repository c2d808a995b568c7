/* An entry with any fault is left out whole: without its misspelt fact it would fit too much. */
#include "diagnose/site/parse.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "rules/ask.h"
#include "rules/site/facts.h"

enum { NAME_SHOWN = 60 };

struct parser {
    struct arena *arena;
    struct site_file *file;
    const char *place; /* "entry 3: ", or empty */
};

__attribute__((format(printf, 2, 3))) static void add_problem(struct parser *it, const char *format,
                                                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(it->arena, format, arguments);
    va_end(arguments);
    vec_add(it->arena, &it->file->site.problems, arena_printf(it->arena, "%s%s", it->place, text));
}

static const char *shown(struct parser *it, const char *name)
{
    return text_shorten(it->arena, name, NAME_SHOWN);
}

static char *trimmed(struct arena *arena, const char *text)
{
    size_t end = strlen(text);
    while (end && isspace((unsigned char)text[end - 1]))
        end--;
    for (; end && isspace((unsigned char)*text); end--)
        text++;
    return arena_strndup(arena, text, end);
}

/* "Missing Library" and "missing_library" are missing-library, if `joint` is '-'. */
static const char *as_name(struct arena *arena, const char *text, char joint)
{
    char *name = trimmed(arena, text);
    for (char *at = name; *at; at++)
        *at = (char)(strchr(" -_", *at) ? joint : tolower((unsigned char)*at));
    return name;
}

static void check_keys(struct parser *it, json_t *object, const char *keys)
{
    SCRATCH_ARENA(scratch);
    const struct strings known = text_split(&scratch, keys, " ");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!strings_contain(&known, json_object_iter_key(at)))
            add_problem(it, "the key \"%s\" is none of: %s", shown(it, json_object_iter_key(at)),
                        keys);
}

/* NULL, and a problem, unless it is a string that says something. */
static const char *text_of(struct parser *it, const json_t *value, const char *name)
{
    const char *text = json_is_string(value) ? trimmed(it->arena, json_string_value(value)) : NULL;
    if (text && *text)
        return text;
    add_problem(it, "\"%s\" %s", shown(it, name),
                !value ? "is missing"
                : text ? "is empty"
                       : "must be a string, in double quotes");
    return NULL;
}

static const struct rule *read_id(struct parser *it, const json_t *value)
{
    const char *id = text_of(it, value, "id");
    const struct rule *rule = id ? rules_find(as_name(it->arena, id, '-')) : NULL;
    if (rule && rule->questions != ASK_DEFAULT)
        return rule;
    if (rule)
        add_problem(it, "\"%s\" is the verdict of a healthy run, which gets no advice", rule->id);
    else if (id)
        add_problem(it, "no finding has the id \"%s\" (cudiag --explain lists them)",
                    shown(it, id));
    return NULL;
}

static struct facts read_globs(struct parser *it, json_t *facts, const struct rule *rule)
{
    struct facts globs = {0};
    if (facts && !json_is_object(facts))
        add_problem(it, "\"facts\" must be an object: {\"NAME\": \"GLOB\"}");
    for (void *at = json_object_iter(facts); at; at = json_object_iter_next(facts, at)) {
        const char *key = json_object_iter_key(at), *name = as_name(it->arena, key, '_');
        if (rule && !facts_include(rule, name))
            add_problem(it, "%s never has the fact \"%s\" (docs/site.md lists those that it has)",
                        rule->id, shown(it, key));
        vec_add(it->arena, &globs, {name, text_of(it, json_object_iter_value(at), key)});
    }
    return globs;
}

static void read_entry(struct parser *it, json_t *object)
{
    size_t problems = it->file->site.problems.count;
    if (!json_is_object(object))
        return add_problem(it, "it must be an object, with \"id\" and \"say\"");
    check_keys(it, object, "id facts say");
    const struct rule *rule = read_id(it, json_object_get(object, "id"));
    struct facts globs = read_globs(it, json_object_get(object, "facts"), rule);
    const char *say = text_of(it, json_object_get(object, "say"), "say");
    if (rule && it->file->site.problems.count == problems)
        vec_add(it->arena, &it->file->entries, {rule->id, globs, say});
}

static void read_root(struct parser *it, json_t *root)
{
    const json_t *contact = json_object_get(root, "contact");
    const json_t *advice = json_object_get(root, "advice");
    if (!json_is_object(root))
        return add_problem(it, "it must be an object, with \"contact\" and \"advice\"");
    it->file->is_loaded = true;
    check_keys(it, root, "contact advice");
    it->file->site.contact = contact ? text_of(it, contact, "contact") : NULL;
    if (advice && !json_is_array(advice))
        add_problem(it, "\"advice\" must be a list of entries, in square brackets");
    for (size_t i = 0; i < json_array_size(advice); i++) {
        it->place = arena_printf(it->arena, "entry %zu: ", i + 1);
        read_entry(it, json_array_get(advice, i));
    }
}

void site_parse(struct arena *arena, const char *text, size_t size, struct site_file *file)
{
    struct parser it = {arena, file, ""};
    json_error_t error;
    if (strlen(text) < size)
        return add_problem(&it, "it has NUL bytes, as UTF-16 does: save it as UTF-8");
    text = text_skip_bom(text);
    if (!text[strspn(text, " \t\r\n")])
        return add_problem(&it, "it is empty");
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!root)
        return add_problem(&it, "line %d, column %d: it is not valid JSON in UTF-8: %s", error.line,
                           error.column, error.text);
    read_root(&it, root);
    json_decref(root);
}
