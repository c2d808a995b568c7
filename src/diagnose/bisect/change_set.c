/* The command edits a list in place, so that it names only the entries that matter. */
#include "diagnose/bisect/change_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "host/variables.h"
#include "model/path_list.h"

enum { WORDS_AT_EACH_END = 2 };

/* What the chosen changes do to one variable or limit. */
struct edit {
    const struct setting_change *change; /* the last of them */
    struct path_list_edit list;
    const char *order; /* GOOD's list, if the entries are to stand as in that */
    const char *value; /* NULL to unset it */
};
struct edits VEC(struct edit);

static void add_entries(struct arena *arena, struct strings *to, const struct strings *entries,
                        const struct map *except)
{
    vec_each (entry, entries)
        if (!map_get(except, *entry))
            vec_add(arena, to, *entry);
}

static struct map set_of(struct arena *arena, const struct strings *entries)
{
    struct map set = {0};
    vec_each (entry, entries)
        map_mark(arena, &set, *entry);
    return set;
}

/* Those that `order` lacks go last. */
static struct strings reordered(struct arena *arena, const struct strings *entries,
                                const struct strings *order)
{
    struct map present = set_of(arena, entries), placed = {0};
    struct strings sorted = {0};
    vec_each (entry, order)
        if (map_get(&present, *entry) && map_mark(arena, &placed, *entry))
            vec_add(arena, &sorted, *entry);
    add_entries(arena, &sorted, entries, &placed);
    return sorted;
}

static const char *edited_list(struct arena *arena, const struct edit *edit)
{
    const char *name = edit->list.variable;
    const struct map removed = set_of(arena, &edit->list.removed);
    struct strings current = path_list_entries(arena, name, edit->change->current), entries = {0},
                   order = path_list_entries(arena, name, edit->order);
    strings_append(arena, &entries, &edit->list.front);
    add_entries(arena, &entries, &current, &removed);
    strings_append(arena, &entries, &edit->list.back);
    entries = edit->order ? reordered(arena, &entries, &order) : entries;
    const char *list = strings_join(arena, &entries, ":");
    return *list ? list : NULL;
}

static struct edits edits_of(struct arena *arena, const struct setting_changes *changes,
                             const struct numbers *chosen)
{
    struct edits edits = {0};
    vec_each (index, chosen) {
        const struct setting_change *change = &changes->all.at[*index];
        if (!edits.count || !text_equal(edits.at[edits.count - 1].change->name, change->name))
            vec_add(arena, &edits, {.list = {.variable = change->name, .list = change->current}});
        struct edit *edit = &edits.at[edits.count - 1];
        edit->change = change;
        edit->value = change->value;
        if (change->kind == CHANGE_REORDER)
            edit->order = change->value;
        else if (change->kind == CHANGE_REMOVE_ENTRY)
            vec_add(arena, &edit->list.removed, change->value);
        else if (change->kind == CHANGE_ADD_ENTRY)
            vec_add(arena, change->at_front ? &edit->list.front : &edit->list.back, change->value);
    }
    vec_each (edit, &edits)
        if (change_is_of_list(edit->change))
            edit->value = edited_list(arena, edit);
    return edits;
}

static int by_value(const void *one, const void *other)
{
    return *(const int *)one - *(const int *)other;
}

/* The first, since the one that is tried last is the last in the list. */
static void spare_an_entry(const struct setting_changes *changes, const char *name,
                           struct numbers *made)
{
    vec_each (index, made) {
        const struct setting_change *change = &changes->all.at[*index];
        if (change->kind == CHANGE_REMOVE_ENTRY && text_equal(change->name, name) &&
            *change->value) {
            memmove(index, index + 1, (--made->count - (index - made->at)) * sizeof *index);
            return;
        }
    }
}

struct numbers change_set_allowed(struct arena *arena, const struct setting_changes *changes,
                                  const struct numbers *wanted)
{
    struct numbers made = {0};
    vec_each (index, wanted)
        if (!changes->all.at[*index].untested)
            vec_add(arena, &made, *index);
    if (made.count)
        qsort(made.at, made.count, sizeof *made.at, by_value);
    struct edits edits = edits_of(arena, changes, &made);
    vec_each (edit, &edits)
        if (!edit->value && names_have(&changes->never_empty, edit->change->name))
            spare_an_entry(changes, edit->change->name, &made);
    return made;
}

struct remedy change_set_remedy(struct arena *arena, const struct setting_changes *changes,
                                const struct numbers *chosen)
{
    struct edits edits = edits_of(arena, changes, chosen);
    struct remedy remedy = {0};
    vec_each (edit, &edits) {
        const char *name = edit->change->name;
        if (edit->change->kind == CHANGE_LIMIT)
            vec_add(arena, &remedy.limits, edit->change->limit);
        else
            vec_add(arena, &remedy.variables,
                    edit->value ? arena_printf(arena, "%s=%s", name, edit->value) : name);
    }
    return remedy;
}

static const char *change_words(struct arena *arena, const struct setting_change *change)
{
    const char *entry = change->value && *change->value ? change->value : "the empty entry";
    switch (change->kind) {
    case CHANGE_LIMIT:
        return soft_limit_command(arena, &change->limit);
    case CHANGE_ADD_ENTRY:
        return arena_printf(arena, "add %s to %s", entry, change->name);
    case CHANGE_REMOVE_ENTRY:
        return arena_printf(arena, "remove %s from %s", entry, change->name);
    case CHANGE_REORDER:
        return arena_printf(arena, "reorder %s", change->name);
    default:
        return arena_printf(arena, "%s %s", change->value ? "set" : "unset", change->name);
    }
}

const char *change_set_words(struct arena *arena, const struct setting_changes *changes,
                             const struct numbers *chosen)
{
    struct strings words = {0};
    size_t count = chosen->count, ends = 2 * (size_t)WORDS_AT_EACH_END;
    for (size_t i = 0; i < count; i++)
        if (i < WORDS_AT_EACH_END || count - i <= WORDS_AT_EACH_END || count == ends + 1)
            vec_add(arena, &words, change_words(arena, &changes->all.at[chosen->at[i]]));
        else if (i == WORDS_AT_EACH_END)
            vec_add(arena, &words, arena_printf(arena, "%zu more", count - ends));
    return count ? strings_join(arena, &words, ", ") : NO_CHANGE;
}

static bool keeps_an_entry(struct arena *arena, const struct edit *edit)
{
    return edited_list(arena, &(struct edit){.change = edit->change,
                                             .list = {edit->list.variable,
                                                      .removed = edit->list.removed}}) != NULL;
}

/* NULL if the value is private, and cannot be taken from the file. */
static const char *value_word(struct arena *arena, const struct edit *edit,
                              const struct good_settings *good)
{
    const char *name = edit->change->name;
    const struct good_variable *saved = good ? map_get(&good->by_name, name) : NULL;
    if (change_is_of_list(edit->change))
        return edit->order || !keeps_an_entry(arena, edit)
                   ? text_quote(arena, edit->value)
                   : path_list_edit_word(arena, &edit->list);
    if (!variable_is_private(name, edit->value))
        return text_quote(arena, edit->value);
    return saved && saved->is_plain_line
               ? arena_printf(arena, "\"$(tr '\\0\\r' '\\n\\n' <%s | sed -n '/^%s=/{s///p;q;}')\"",
                              text_quote(arena, good->path), name)
               : NULL;
}

void change_set_command(struct arena *arena, const struct setting_changes *changes,
                        const struct numbers *chosen, const struct good_settings *good,
                        struct bisection *bisection)
{
    struct edits edits = edits_of(arena, changes, chosen);
    struct strings commands = {0};
    vec_each (edit, &edits) {
        const char *name = edit->change->name,
                   *word = edit->value ? value_word(arena, edit, good) : NULL;
        if (edit->change->kind == CHANGE_LIMIT)
            vec_add(arena, &commands, soft_limit_command(arena, &edit->change->limit));
        else if (!edit->value)
            vec_add(arena, &commands, arena_printf(arena, "unset %s", name));
        else if (word)
            vec_add(arena, &commands, arena_printf(arena, "export %s=%s", name, word));
        else
            vec_add(arena, &bisection->to_copy, name);
    }
    bisection->command = commands.count ? strings_join(arena, &commands, "; ") : NULL;
}
