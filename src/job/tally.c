/* A run's properties are nearly those of the run before, in the same order. So the two lists are
 * compared as text, and a property's count is touched only when it comes or goes. */
#include "job/tally.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { PROPERTY_LIMIT = 100000 };

/* What is left of a list. */
struct rest {
    const char *at, *end;
};

static size_t first_length(const struct rest *rest)
{
    return strchrnul(rest->at, '\t') - rest->at;
}

static void pass_first(struct rest *rest)
{
    rest->at = MIN(rest->at + first_length(rest) + 1, rest->end);
}

static struct tallied *find(const struct tally *tally, uint64_t hash)
{
    uint32_t place = hash_table_get(&tally->by_property, hash);
    return place ? tally->properties.at[place - 1] : NULL;
}

/* NULL beyond the limit. */
static struct tallied *look_up_first(struct arena *arena, struct tally *tally,
                                     const struct rest *rest)
{
    size_t length = first_length(rest);
    uint64_t hash = hash_bytes(0, rest->at, length);
    struct tallied *entry = find(tally, hash);
    if (entry || tally->properties.count >= PROPERTY_LIMIT)
        return entry;
    entry = arena_alloc(arena, sizeof *entry);
    entry->property = arena_strndup(arena, rest->at, length);
    vec_add(arena, &tally->properties, entry);
    hash_table_set(&tally->by_property, hash, tally->properties.count);
    return entry;
}

static void pass_common(struct rest *old, struct rest *new)
{
    size_t same = text_common_length(old->at, new->at, MIN(old->end - old->at, new->end - new->at));
    const char *tab = memrchr(new->at, '\t', same);
    size_t whole = tab ? tab + 1 - new->at : 0;
    old->at += whole;
    new->at += whole;
}

/* Any order of comings and goings counts rightly. This one keeps the lists in step: where they
 * part, a property that the old one has further on shows that some have gone. */
static void count_changes(struct arena *arena, struct tally *tally, struct rest old,
                          struct rest new)
{
    for (pass_common(&old, &new); old.at < old.end || new.at < new.end; pass_common(&old, &new)) {
        struct tallied *entry = new.at < new.end ? look_up_first(arena, tally, &new) : NULL;
        if (new.at < new.end && (old.at == old.end || !entry || !entry->in_latest)) {
            if (entry && !entry->in_latest++)
                entry->runs -= tally->runs;
            pass_first(&new);
        } else {
            entry = look_up_first(arena, tally, &old);
            if (entry && !--entry->in_latest)
                entry->runs += tally->runs;
            pass_first(&old);
        }
    }
}

void tally_add(struct arena *arena, struct tally *tally, const char *properties)
{
    size_t length = strlen(properties), old_length = tally->latest.count;
    const char *old = old_length ? tally->latest.at : "";
    if (length != old_length || memcmp(old, properties, length) != 0) {
        count_changes(arena, tally, (struct rest){old, old + old_length},
                      (struct rest){properties, properties + length});
        if (length >= tally->latest.capacity)
            tally->latest.at = arena_alloc(arena, tally->latest.capacity = 2 * length + 1);
        memcpy(tally->latest.at, properties, (tally->latest.count = length) + 1);
    }
    tally->runs++;
}

int tally_runs_of(const struct tally *tally, const struct tallied *entry)
{
    return entry->runs + (entry->in_latest ? tally->runs : 0);
}

int tally_runs_with(const struct tally *tally, const char *property)
{
    const struct tallied *entry = find(tally, hash_text(0, property));
    return entry ? tally_runs_of(tally, entry) : 0;
}

void tally_free(struct tally *tally)
{
    hash_table_free(&tally->by_property);
}
