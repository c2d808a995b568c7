/* A run's facts are nearly those of the run before, in the same order, so few need a look-up. */
#include "job/tally.h"

#include <stdlib.h>
#include <string.h>

enum { FACT_LIMIT = 100000 };

static struct tallied *look_up(struct arena *arena, struct tally *tally, const char *text,
                               size_t length)
{
    char *fact = must_have(strndup(text, length));
    struct tallied *entry = map_get(&tally->by_fact, fact);
    free(fact);
    if (entry || tally->facts.count >= FACT_LIMIT)
        return entry;
    entry = arena_alloc(arena, sizeof *entry);
    *entry = (struct tallied){.fact = arena_strndup(arena, text, length), .length = length};
    *map_place(arena, &tally->by_fact, entry->fact) = entry;
    vec_add(arena, &tally->facts, entry);
    return entry;
}

void tally_add(struct arena *arena, struct tally *tally, const char *facts)
{
    tally->runs++;
    for (size_t index = 0; *facts; index++) {
        size_t length = strchrnul(facts, '\t') - facts;
        struct tallied **entry = index < tally->latest.count ? &tally->latest.at[index]
                                                             : vec_push(arena, &tally->latest);
        if (!*entry || (*entry)->length != length || memcmp((*entry)->fact, facts, length) != 0)
            *entry = look_up(arena, tally, facts, length);
        if (*entry && (*entry)->last_run != tally->runs) {
            (*entry)->last_run = tally->runs;
            (*entry)->runs++;
        }
        facts += length + (facts[length] != 0);
    }
}

int tally_runs_with(const struct tally *tally, const char *fact)
{
    const struct tallied *entry = map_get(&tally->by_fact, fact);
    return entry ? entry->runs : 0;
}
