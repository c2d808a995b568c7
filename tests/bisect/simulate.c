/* The search against programs that are only a rule, with culprits at seeded places. Prints the most
 * runs that each kind of program took, counting the first two, and the mean.
 *   simulate VARIABLES ROUNDS */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "diagnose/bisect/search.h"

enum { ENTRIES = 14, LIMITS = 4, LEADS = 2, READ = 12, FOLDERS = 3, RUN_LIMIT = 200 };

static const struct kind {
    const char *name;
    int culprits;
    bool either_cures; /* else all must be changed */
    bool fail_apart;   /* the second has a failure of its own */
    int needs;         /* changes that break it */
    bool needs_late;   /* only once it is past the failure */
    bool needs_named;  /* the other failure points to them */
    bool has_antidote; /* another change makes up for the needed one */
    int passes_from;   /* the run from which it no longer fails */
} kinds[] = {
    {"one", .culprits = 1},
    {"pair", .culprits = 2},
    {"either", .culprits = 2, .either_cures = true},
    {"pair-apart", .culprits = 2, .fail_apart = true},
    {"one-named-need", .culprits = 1, .needs = 1, .needs_named = true},
    {"pair-named-need", .culprits = 2, .needs = 1, .needs_named = true},
    {"one-need", .culprits = 1, .needs = 1},
    {"one-late-need", .culprits = 1, .needs = 1, .needs_late = true},
    {"one-antidote", .culprits = 1, .needs = 1, .has_antidote = true},
    {"pair-need", .culprits = 2, .needs = 1},
    {"pair-late-need", .culprits = 2, .needs = 1, .needs_late = true},
    {"three-needs", .culprits = 3, .needs = 3},
    {"nothing", .culprits = 0},
    {"nothing-needs", .culprits = 0, .needs = 2},
    {"passes", .culprits = 0, .passes_from = 4},
};

struct program {
    const struct kind *kind;
    struct arena *arena;
    int places[8]; /* the culprits, the needs, the antidote */
    size_t runs;
    struct numbers last;
};

static int count_among(const struct numbers *changes, const int *places, int count)
{
    int found = 0;
    vec_each (change, changes)
        for (int i = 0; i < count; i++)
            found += *change == places[i];
    return found;
}

static enum experiment_result result_of(const struct program *it, const struct numbers *changes)
{
    const struct kind *kind = it->kind;
    const int *needs = it->places + kind->culprits;
    int gone = count_among(changes, it->places, kind->culprits);
    bool is_cured = gone && (kind->either_cures || gone == kind->culprits);
    bool lacks = count_among(changes, needs, kind->needs) &&
                 !(kind->has_antidote && count_among(changes, needs + kind->needs, 1));
    if (kind->passes_from && it->runs >= (size_t)kind->passes_from)
        return RESULT_GOT_PAST;
    if (lacks && (is_cured || !kind->needs_late))
        return RESULT_OTHER;
    if (is_cured)
        return RESULT_GOT_PAST;
    return kind->fail_apart && count_among(changes, it->places, 1) ? RESULT_OTHER : RESULT_SAME;
}

static bool run(void *context, const struct numbers *changes, enum purpose purpose,
                enum experiment_result *result, struct numbers *blamed)
{
    struct program *it = context;
    (void)purpose;
    it->runs++;
    it->last = *changes;
    *result = result_of(it, changes);
    if (*result == RESULT_OTHER && it->kind->needs_named)
        vec_add(it->arena, blamed, it->places[it->kind->culprits]);
    return it->runs < RUN_LIMIT;
}

static bool is_right(const struct program *it, const struct search *search,
                     enum bisection_state state)
{
    const struct kind *kind = it->kind;
    int wanted = kind->either_cures ? 1 : kind->culprits;
    if (kind->passes_from)
        return state == BISECTION_UNSTEADY;
    if (!wanted)
        return state == BISECTION_NOTHING_HELPS &&
               count_among(&search->breaking, it->places, kind->needs) == kind->needs &&
               search->cleared.count + kind->needs == search->count;
    return state == BISECTION_FOUND && (int)search->sufficient.count == wanted &&
           count_among(&search->sufficient, it->places, kind->culprits) == wanted &&
           it->last.at == search->sufficient.at;
}

/* Half of the places are among the few changes at either end, where the tiers meet. */
static void choose_places(struct program *it, int count)
{
    for (size_t i = 0; i < COUNT_OF(it->places);) {
        it->places[i] =
            (int)(lrand48() % 2 ? lrand48() % count : (count - 8 + lrand48() % 32) % count);
        i += !count_among(&(struct numbers){it->places, i, 0}, it->places + i, 1);
    }
}

static size_t runs_of_one_search(const struct kind *kind, int count)
{
    SCRATCH_ARENA(arena);
    struct program it = {kind, &arena, .runs = 2};
    enum tier *tiers = arena_alloc(&arena, count * sizeof *tiers);
    for (int i = 0; i < count; i++)
        tiers[i] = i < LEADS                   ? TIER_LEAD
                   : i < LEADS + READ + LIMITS ? TIER_USED
                   : i < count - FOLDERS - 1   ? TIER_REST
                   : i < count - 1             ? TIER_WRITABLE
                                               : TIER_NEEDED;
    choose_places(&it, count);
    struct search search = {&arena, tiers, count, &it.runs, run, .context = &it};
    enum bisection_state state = search_run(&search);
    if (is_right(&it, &search, state))
        return it.runs;
    fprintf(stderr, "%s: state %d with %zu changes, for %d %d %d %d\n", kind->name, state,
            search.sufficient.count, it.places[0], it.places[1], it.places[2], it.places[3]);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int count = (int)strtol(argv[1], NULL, 10) + ENTRIES + LIMITS;
    long rounds = strtol(argv[2], NULL, 10), wrong = 0;
    srand48(1);
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        size_t most = 0, total = 0;
        for (long round = 0; round < rounds; round++) {
            size_t runs = runs_of_one_search(kind, count);
            most = runs > most ? runs : most;
            total += runs;
            wrong += !runs;
        }
        printf("%s %zu %.1f\n", kind->name, most, (double)total / (double)rounds);
    }
    return wrong != 0;
}
