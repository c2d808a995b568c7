/* Whoever shortens a text puts "..." at the cut, except that a long one may simply end. A part of a
 * value counts only at such a place: "-I/usr/include" must not hide every path under /usr. */
#include "report/json/mask/value_search.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "model/host.h"

#define CUT "..."
enum { CUT_LENGTH = sizeof CUT - 1, SHORTEST_REMNANT = 4, LONG_TEXT = 100 };

struct key {
    char text[SHORTEST_PRIVATE_VALUE + 1];
};

static struct key key_of(const char *bytes, size_t length)
{
    struct key key = {{0}};
    memcpy(key.text, bytes, length);
    return key;
}

static struct private_value *look_up(const struct map *map, const char *bytes, size_t length)
{
    return map_get(map, key_of(bytes, length).text);
}

/* Returns the value that had this key before. */
static struct private_value *put(struct value_search *search, struct map *map, const char *bytes,
                                 size_t length, struct private_value *value)
{
    void **place = map_place(search->arena, map, arena_strndup(search->arena, bytes, length));
    struct private_value *earlier = *place;
    *place = value;
    return earlier;
}

static void add_line(struct value_search *search, const char *text, const char *mask)
{
    size_t length = strlen(text);
    if (length < SHORTEST_PRIVATE_VALUE || !map_mark(search->arena, &search->texts, text))
        return;
    struct private_value *value = arena_alloc(search->arena, sizeof *value);
    *value = (struct private_value){.text = text, .length = length, .mask = mask};
    /* The last keys are the longest, and those that chain the values. */
    for (size_t size = SHORTEST_REMNANT; size <= SHORTEST_PRIVATE_VALUE; size++) {
        value->next_by_start = put(search, &search->starts, text, size, value);
        value->next_by_end = put(search, &search->ends, text + length - size, size, value);
    }
    vec_add(search->arena, &search->values, value);
}

/* Last words are lines, without blanks at their ends. */
void value_search_add(struct value_search *search, const char *variable)
{
    const char *equals = strchr(variable, '=');
    if (!equals || equals[1] == '/' || strlen(equals + 1) < SHORTEST_PRIVATE_VALUE)
        return;
    const char *mask = arena_printf(search->arena, "<$%.*s>", (int)(equals - variable), variable);
    add_line(search, equals + 1, mask);
    struct strings lines = text_split(search->arena, equals + 1, "\r\n");
    vec_each (line, &lines) {
        size_t length = strlen(*line);
        while (length && strchr(" \t", (*line)[length - 1]))
            length--;
        add_line(search, arena_strndup(search->arena, *line, length), mask);
    }
}

static void mark(struct private_value **found, size_t start, size_t end,
                 struct private_value *value)
{
    while (value && start < end)
        found[start++] = value;
}

static bool follows_cut(const char *text, size_t at)
{
    return at >= CUT_LENGTH && text_starts(text + at - CUT_LENGTH, CUT);
}

/* A value's own dots can match those of the cut. */
static size_t match_forwards(const char *text, size_t at, const struct private_value *value)
{
    size_t size = 0;
    while (value->text[size] && text[at + size] == value->text[size])
        size++;
    if (size == value->length || (!text[at + size] && at + size >= LONG_TEXT))
        return size;
    for (size_t back = 0; back <= CUT_LENGTH; back++)
        if (text_starts(text + at + size - back, CUT))
            return size - back;
    return 0;
}

static size_t match_backwards(const char *text, size_t end, const struct private_value *value)
{
    size_t size = 0;
    while (size < MIN(end, value->length) &&
           text[end - size - 1] == value->text[value->length - size - 1])
        size++;
    for (size_t back = 0; back <= CUT_LENGTH; back++)
        if (follows_cut(text, end - size + back))
            return size - back;
    return 0;
}

/* Too short to be a key of the chains. */
static void find_remnants(const struct value_search *search, const char *text, bool only_quoted,
                          struct private_value **found)
{
    for (const char *cut = text; (cut = strstr(cut, CUT)); cut++)
        for (size_t size = SHORTEST_REMNANT, at = cut - text; size < SHORTEST_PRIVATE_VALUE;
             size++) {
            const char *rest = cut + CUT_LENGTH;
            struct private_value *before =
                at >= size ? look_up(&search->starts, cut - size, size) : NULL;
            struct private_value *after =
                strnlen(rest, size) == size ? look_up(&search->ends, rest, size) : NULL;
            if (before && (before->is_quoted || !only_quoted))
                mark(found, at - size, at, before);
            if (after && (after->is_quoted || !only_quoted))
                mark(found, rest - text, rest - text + size, after);
        }
}

void value_search_in_evidence(struct value_search *search, const char *text,
                              struct private_value **found)
{
    size_t length = strlen(text);
    bool has_cut = strstr(text, CUT);
    find_remnants(search, text, false, found);
    for (size_t at = 0, end = SHORTEST_PRIVATE_VALUE; end <= length; at++, end++) {
        struct private_value *value = look_up(&search->starts, text + at, SHORTEST_PRIVATE_VALUE);
        for (; value; value = value->next_by_start) {
            size_t size = match_forwards(text, at, value);
            if (size && !(found[at] && found[at + size - 1] == found[at] &&
                          found[at]->length > value->length))
                mark(found, at, at + size, value);
        }
        value = has_cut ? look_up(&search->ends, text + at, SHORTEST_PRIVATE_VALUE) : NULL;
        for (; value; value = value->next_by_end)
            mark(found, end - match_backwards(text, end, value), end, value);
    }
    for (size_t at = 0; at < length; at++)
        if (found[at])
            found[at]->is_quoted = true;
}

void value_search_index_quoted(struct value_search *search)
{
    vec_each (each, &search->values) {
        struct private_value *value = *each;
        for (size_t at = 0; value->is_quoted && at + SHORTEST_PRIVATE_VALUE <= value->length; at++)
            put(search, &search->pieces, value->text + at, SHORTEST_PRIVATE_VALUE, value);
    }
}

void value_search_add_public(struct value_search *search, const char *text)
{
    size_t length = text && search->pieces.count ? strlen(text) : 0;
    for (size_t at = 0; at + SHORTEST_PRIVATE_VALUE <= length; at++)
        if (look_up(&search->pieces, text + at, SHORTEST_PRIVATE_VALUE))
            put(search, &search->pieces, text + at, SHORTEST_PRIVATE_VALUE, NULL);
}

void value_search_in_finding(const struct value_search *search, const char *text,
                             struct private_value **found)
{
    find_remnants(search, text, true, found);
    for (size_t at = 0, length = strlen(text); at + SHORTEST_PRIVATE_VALUE <= length; at++)
        mark(found, at, at + SHORTEST_PRIVATE_VALUE,
             look_up(&search->pieces, text + at, SHORTEST_PRIVATE_VALUE));
}
