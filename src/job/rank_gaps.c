/* Records name their launch where the launcher does. Where it does not, a rank that comes twice is
 * the only sign of a second one. */
#include "job/rank_gaps.h"

#include <sys/param.h>

#include "base/text.h"

enum { SIZE_LIMIT = 1 << 24 };

static int launch_of(struct arena *arena, struct rank_gaps *gaps, const char *job)
{
    int *launch = map_get(&gaps->by_job, job);
    if (!launch) {
        launch = arena_alloc(arena, sizeof *launch);
        *launch = (int)gaps->sizes.count;
        *map_place(arena, &gaps->by_job, arena_strdup(arena, job)) = launch;
        vec_add(arena, &gaps->sizes, 0);
    }
    return *launch;
}

void rank_gaps_add(struct arena *arena, struct rank_gaps *gaps, const struct run_record *record)
{
    if (record->rank < 0)
        return;
    int launch = launch_of(arena, gaps, record->job ? record->job : "");
    gaps->sizes.at[launch] = MAX(gaps->sizes.at[launch], record->size);
    vec_add(arena, &gaps->ranks, record->rank);
    vec_add(arena, &gaps->launches, launch);
}

static bool has_nameless(const struct rank_gaps *gaps)
{
    return map_get(&gaps->by_job, "") != NULL;
}

/* Records with no name, as from an earlier release, may belong to a launch that has one. */
size_t rank_gaps_launches(const struct rank_gaps *gaps)
{
    return gaps->sizes.count - (gaps->sizes.count > 1 && has_nameless(gaps));
}

/* One flag for each rank, the launches one after another. */
struct rank_flags {
    bool *seen;
    size_t *starts; /* of each launch, and then the end */
    bool is_ambiguous;
};

static struct rank_flags mark_ranks(struct arena *arena, const struct rank_gaps *gaps)
{
    size_t count = rank_gaps_launches(gaps);
    struct rank_flags flags = {.starts = arena_alloc(arena, (count + 1) * sizeof *flags.starts),
                               .is_ambiguous = count > 1 && has_nameless(gaps)};
    if (flags.is_ambiguous)
        return flags;
    for (size_t i = 0; i < count; i++) {
        size_t end = flags.starts[i] + (count > 1 ? gaps->sizes.at[i]
                                                  : MAX(*gaps->sizes.at, *vec_last(&gaps->sizes)));
        flags.starts[i + 1] = end <= SIZE_LIMIT ? end : flags.starts[i];
    }
    flags.seen = arena_alloc(arena, flags.starts[count]);
    for (size_t i = 0; i < gaps->ranks.count; i++) {
        const size_t *start = &flags.starts[count > 1 ? gaps->launches.at[i] : 0];
        size_t place = start[0] + gaps->ranks.at[i];
        if (place < start[1]) {
            flags.is_ambiguous |= flags.seen[place];
            flags.seen[place] = true;
        }
    }
    return flags;
}

/* Returns how many launches lack a rank. */
static int find_missing(struct arena *arena, const struct rank_flags *flags, size_t launches,
                        struct numbers *missing)
{
    int lacking = 0;
    for (size_t i = 0; i < launches; i++) {
        size_t before = missing->count;
        for (size_t place = flags->starts[i]; place < flags->starts[i + 1]; place++)
            if (!flags->seen[place])
                vec_add(arena, missing, (int)(place - flags->starts[i]));
        lacking += missing->count > before;
    }
    return lacking;
}

void rank_gaps_tell(struct arena *arena, const struct rank_gaps *gaps, struct strings *lines)
{
    SCRATCH_ARENA(scratch);
    struct rank_flags flags = mark_ranks(&scratch, gaps);
    struct numbers missing = {0};
    size_t launches = rank_gaps_launches(gaps);
    if (flags.is_ambiguous) {
        vec_add(arena, lines,
                "which launch a rank belongs to: the records come from more than one");
        return;
    }
    int lacking = find_missing(&scratch, &flags, launches, &missing);
    const char *where =
        launches > 1 ? arena_printf(&scratch, ", in %d of the %zu launches", lacking, launches)
                     : "";
    if (lacking)
        vec_add(arena, lines,
                arena_printf(arena, "any record of rank%s %s%s", text_plural(missing.count),
                             ranges_of_numbers(&scratch, &missing), where));
}
