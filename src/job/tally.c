/* A run's properties are nearly those of the run before, in the same order, so few need a look-up.
 */
#include "job/tally.h"

#include <stdlib.h>
#include <string.h>

enum { PROPERTY_LIMIT = 100000 };

static struct tallied *look_up(struct arena *arena, struct tally *tally, const char *text,
                               size_t length)
{
    char *property = must_have(strndup(text, length));
    struct tallied *entry = map_get(&tally->by_property, property);
    free(property);
    if (entry || tally->properties.count >= PROPERTY_LIMIT)
        return entry;
    entry = arena_alloc(arena, sizeof *entry);
    *entry = (struct tallied){.property = arena_strndup(arena, text, length), .length = length};
    *map_place(arena, &tally->by_property, entry->property) = entry;
    vec_add(arena, &tally->properties, entry);
    return entry;
}

void tally_add(struct arena *arena, struct tally *tally, const char *properties)
{
    tally->runs++;
    for (size_t index = 0; *properties; index++) {
        size_t length = strchrnul(properties, '\t') - properties;
        struct tallied **entry = index < tally->latest.count ? &tally->latest.at[index]
                                                             : vec_push(arena, &tally->latest);
        if (!*entry || (*entry)->length != length ||
            memcmp((*entry)->property, properties, length) != 0)
            *entry = look_up(arena, tally, properties, length);
        if (*entry && (*entry)->last_run != tally->runs) {
            (*entry)->last_run = tally->runs;
            (*entry)->runs++;
        }
        properties += length + (properties[length] != 0);
    }
}

int tally_runs_with(const struct tally *tally, const char *property)
{
    const struct tallied *entry = map_get(&tally->by_property, property);
    return entry ? entry->runs : 0;
}
