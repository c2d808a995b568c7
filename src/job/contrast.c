/* A property counts if every failed run has it and no healthy one does, or the other way round.
 * Some of the ranks that were killed may have been about to fail too, so there a minority is
 * allowed. */
#include "job/contrast.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "job/properties.h"

enum { DIFFERENCE_LIMIT = 8, VALUE_LIMIT = 3 };

struct topic {
    int failed_runs, other_runs; /* that have some value for it */
    struct strings good, bad;
};

struct topics {
    struct arena *arena;
    struct map by_name;
    struct VEC(struct topic *) all;
};

static struct topic *topic_of(struct topics *topics, const char *property)
{
    struct arena *arena = topics->arena;
    size_t length =
        text_starts(property, PROPERTY_CPU_FEATURES) ? strlen(property) : strcspn(property, "=");
    void **place = map_place(arena, &topics->by_name, arena_strndup(arena, property, length));
    if (!*place) {
        *place = arena_alloc(arena, sizeof(struct topic));
        vec_add(arena, &topics->all, *place);
    }
    return *place;
}

static struct topics topics_of(struct arena *arena, const struct tally *failed,
                               const struct tally *others, int minority)
{
    struct topics topics = {.arena = arena};
    vec_each (entry, &failed->properties) {
        struct topic *topic = topic_of(&topics, (*entry)->property);
        int runs = tally_runs_of(failed, *entry);
        topic->failed_runs += runs;
        if (runs == failed->runs && tally_runs_with(others, (*entry)->property) <= minority)
            vec_add(arena, &topic->bad, (*entry)->property);
    }
    vec_each (entry, &others->properties) {
        struct topic *topic = topic_of(&topics, (*entry)->property);
        int runs = tally_runs_of(others, *entry);
        topic->other_runs += runs;
        if (runs > minority && topic->good.count < VALUE_LIMIT &&
            !tally_runs_with(failed, (*entry)->property))
            vec_add(arena, &topic->good, (*entry)->property);
    }
    return topics;
}

/* A run that ends early has fewer libraries, and each test of a suite is a program of its own. */
static bool tells_apart(const struct topic *topic, int others, int minority, bool healthy)
{
    if (topic->bad.count && topic->good.count)
        return true;
    if (topic->bad.count)
        return topic->other_runs <= minority && !text_starts(*topic->bad.at, "program") &&
               (healthy || !text_starts(*topic->bad.at, "library"));
    return topic->good.count && !topic->failed_runs && topic->other_runs >= others - minority &&
           (text_starts(*topic->good.at, "variable") || text_starts(*topic->good.at, "CPU"));
}

static bool is_listed(const struct differences *differences, const char *what)
{
    vec_each (difference, differences)
        if (text_equal(difference->what, what))
            return true;
    return false;
}

void contrast_add(struct arena *arena, const struct tally *failed, const struct tally *others,
                  bool healthy, const struct finding *finding, struct differences *differences)
{
    SCRATCH_ARENA(scratch);
    if (!failed->properties.count || !others->runs)
        return;
    int minority = healthy ? 0 : (others->runs - 1) / 2;
    struct topics topics = topics_of(&scratch, failed, others, minority);
    struct strings good = {0}, bad = {0};
    vec_each (topic, &topics.all) {
        if (!tells_apart(*topic, others->runs, minority, healthy))
            continue;
        vec_each (property, &(*topic)->good)
            vec_add(&scratch, &good, *property);
        vec_each (property, &(*topic)->bad)
            vec_add(&scratch, &bad, *property);
    }
    struct differences found = properties_compare(arena, &good, &bad, finding);
    vec_each (difference, &found)
        if (differences->count < DIFFERENCE_LIMIT && !is_listed(differences, difference->what))
            vec_add(arena, differences, *difference);
}
