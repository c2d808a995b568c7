/* Delta debugging needs up to a quadratic number of runs, and takes a run that breaks elsewhere for
 * no answer. Here the changes stand in one order, the likeliest first, and a run makes the first so
 * many of them. As that number grows the result leaves "the same failure" at one place, which
 * halving finds. If the run then gets past the failure, the change at that place is a part of the
 * answer, and the other parts are before it. If it fails otherwise, the change is moved out of the
 * way. So a variable that the program needs costs nothing unless it stands before the culprit. */
#include "diagnose/bisect/search.h"

#include <string.h>
#include <sys/param.h>

enum { SUSPECTS_ALONE = 8 };

struct ordering {
    struct search *search;
    enum tier *tiers;
    bool *was_advanced;
    struct numbers order;
    size_t cleared; /* the first so many leave the failure as it is */
    struct numbers blamed;
    bool is_stopped;
};

static struct numbers joined(struct arena *arena, const struct numbers *first,
                             const struct numbers *rest, size_t count)
{
    struct numbers all = {0};
    for (size_t i = 0; i < first->count + count; i++)
        vec_add(arena, &all, i < first->count ? first->at[i] : rest->at[i - first->count]);
    return all;
}

static enum experiment_result run(struct ordering *it, struct numbers changes, enum purpose purpose)
{
    struct search *search = it->search;
    enum experiment_result result = RESULT_OTHER;
    it->blamed.count = 0;
    it->is_stopped =
        it->is_stopped || !search->run(search->context, &changes, purpose, &result, &it->blamed);
    if (!it->is_stopped && result == RESULT_GOT_PAST && changes.count)
        search->sufficient = changes;
    return it->is_stopped ? RESULT_OTHER : result;
}

static enum experiment_result run_first(struct ordering *it, size_t count,
                                        const struct numbers *also)
{
    return run(it, joined(it->search->arena, also, &it->order, count), PURPOSE_SEARCH);
}

/* Where the range is no power of two, the early places take the extra run: the search for a second
 * part is short from there. */
static size_t middle_of(size_t low, size_t high)
{
    size_t size = high - low, power = 1;
    while (2 * power <= size)
        power *= 2;
    return high - MAX(power / 2, size - power);
}

/* A failure that comes and goes, or has passed meanwhile, would seem cured by any change. So runs
 * without the answer and with it take turns. BISECTION_NONE means that it lacks a part. */
static enum bisection_state confirm(struct ordering *it, struct numbers answer, bool is_known)
{
    for (bool is_last = false, is_first = true; !is_last; is_first = false, is_known = true) {
        is_last = !is_first || *it->search->runs + 4 > FEW_RUNS;
        if (run(it, (struct numbers){0}, PURPOSE_REPEAT) != RESULT_SAME)
            return BISECTION_UNSTEADY;
        if (run(it, answer, is_last ? PURPOSE_LAST : PURPOSE_REPEAT) != RESULT_GOT_PAST)
            return is_known ? BISECTION_UNSTEADY : BISECTION_NONE;
    }
    return BISECTION_FOUND;
}

/* A part that ended another failure may only have made up for a change that has been left out
 * since.
 */
static bool gets_past_without(struct ordering *it, struct numbers *answer, int doubtful)
{
    struct numbers rest = {0};
    vec_each (change, answer)
        if (*change != doubtful)
            vec_add(it->search->arena, &rest, *change);
    if (!rest.count || rest.count == answer->count ||
        run(it, rest, PURPOSE_SEARCH) != RESULT_GOT_PAST)
        return false;
    *answer = rest;
    return true;
}

/* The first `high` changes get past the failure, and the first `low` do not. */
static enum bisection_state minimise(struct ordering *it, size_t low, size_t high)
{
    struct numbers answer = {0}, doubtful = {0};
    enum bisection_state state = BISECTION_NONE;
    enum experiment_result below = low > it->cleared ? RESULT_OTHER : RESULT_SAME;
    for (; !state && !it->is_stopped; low = 0, below = RESULT_SAME) {
        enum experiment_result result;
        while (high - low > 1) {
            size_t middle = middle_of(low, high);
            result = run_first(it, middle, &answer);
            *(result == RESULT_GOT_PAST ? &high : &low) = middle;
            below = result == RESULT_GOT_PAST ? below : result;
        }
        vec_add(it->search->arena, &answer, it->order.at[--high]);
        if (below == RESULT_OTHER)
            vec_add(it->search->arena, &doubtful, it->order.at[high]);
        bool is_known = !high;
        vec_each (change, &doubtful)
            is_known |= gets_past_without(it, &answer, *change);
        if (answer.count > 1 || is_known || *it->search->runs + 3 > FEW_RUNS)
            state = confirm(it, answer, is_known);
        else if (run_first(it, 0, &answer) == RESULT_GOT_PAST)
            state = confirm(it, answer, true);
    }
    return state;
}

static void move(struct ordering *it, size_t from, size_t to)
{
    int *order = it->order.at, change = order[from];
    if (from < to)
        memmove(order + from, order + from + 1, (to - from) * sizeof *order);
    else
        memmove(order + to + 1, order + to, (from - to) * sizeof *order);
    order[to] = change;
}

static size_t end_of_tier(const struct ordering *it, enum tier tier)
{
    size_t end = it->cleared;
    while (end < it->order.count && it->tiers[it->order.at[end]] <= tier)
        end++;
    return end;
}

/* To the end of the order or, if it has been there, out of it. */
static void put_off(struct ordering *it, size_t place)
{
    int change = it->order.at[place];
    move(it, place, it->order.count - 1);
    it->cleared -= place < it->cleared;
    if (it->tiers[change] == TIER_NEEDED) {
        it->order.count--;
        vec_add(it->search->arena, &it->search->breaking, change);
    }
    it->tiers[change] = TIER_NEEDED;
}

/* Among the first `count`. */
static bool put_off_blamed(struct ordering *it, size_t count)
{
    size_t left = count;
    for (size_t place = count; place--;)
        if (numbers_contain(&it->blamed, it->order.at[place]) &&
            (it->tiers[it->order.at[place]] < TIER_NEEDED || place == count - 1)) {
            put_off(it, place);
            left--;
        }
    return left < count;
}

/* The change after the cleared ones gives another failure with them, and is put off. When its turn
 * comes again it is tried alone. If it then does no harm, one of the others is needed once the
 * failure is cured; going first, it lets the search find that one. */
static enum bisection_state single_out(struct ordering *it)
{
    struct numbers alone = {0};
    int change = it->order.at[it->cleared];
    vec_add(it->search->arena, &alone, change);
    bool is_worth_a_run =
        it->tiers[change] == TIER_NEEDED && it->cleared && !it->was_advanced[change];
    enum experiment_result result = is_worth_a_run ? run_first(it, 0, &alone) : RESULT_OTHER;
    if (result == RESULT_GOT_PAST)
        return confirm(it, alone, true);
    if (result == RESULT_OTHER && !it->is_stopped)
        put_off(it, it->cleared);
    if (result == RESULT_OTHER)
        return BISECTION_NONE;
    size_t front = 0;
    while (front < it->cleared && it->was_advanced[it->order.at[front]])
        front++;
    move(it, it->cleared, front);
    it->was_advanced[change] = true;
    it->cleared = front ? front : 1;
    return BISECTION_NONE;
}

/* The first `high` changes give another failure. */
static enum bisection_state halve(struct ordering *it, size_t high)
{
    while (high - it->cleared > 1) {
        size_t middle = middle_of(it->cleared, high);
        enum experiment_result result = run_first(it, middle, &(struct numbers){0});
        if (result == RESULT_GOT_PAST)
            return minimise(it, it->cleared, middle);
        *(result == RESULT_SAME ? &it->cleared : &high) = middle;
        if (it->is_stopped || put_off_blamed(it, middle))
            return BISECTION_NONE;
    }
    return single_out(it);
}

static enum bisection_state try_next_tier(struct ordering *it)
{
    enum tier tier = it->tiers[it->order.at[it->cleared]];
    size_t end = tier == TIER_NEEDED ? it->cleared + 1 : end_of_tier(it, tier),
           most = end_of_tier(it, TIER_WRITABLE);
    enum experiment_result result = run_first(it, end, &(struct numbers){0});
    if (result == RESULT_GOT_PAST)
        return minimise(it, it->cleared, end);
    if (result == RESULT_SAME)
        it->cleared = end;
    if (result == RESULT_SAME || it->is_stopped || put_off_blamed(it, end))
        return BISECTION_NONE;
    /* The other failure may be that of a second culprit, which the first one hid. */
    if (most > end && run_first(it, most, &(struct numbers){0}) == RESULT_GOT_PAST)
        return minimise(it, end, most);
    return it->is_stopped ? BISECTION_NONE : halve(it, end);
}

/* Without a variable that it needs, a program may fail just as it did, and so hide a cure. */
static enum bisection_state try_suspects_alone(struct ordering *it)
{
    size_t left = SUSPECTS_ALONE;
    for (size_t i = 0; i < it->cleared && it->cleared > 1 && left; i++) {
        struct numbers alone = {&it->order.at[i], 1, 0};
        if (it->tiers[*alone.at] > TIER_USED)
            continue;
        left--;
        if (run(it, alone, PURPOSE_SEARCH) == RESULT_GOT_PAST)
            return confirm(it, alone, true);
    }
    return BISECTION_NOTHING_HELPS;
}

enum bisection_state search_run(struct search *search)
{
    struct arena *arena = search->arena;
    struct ordering it = {.search = search,
                          .tiers = arena_alloc(arena, search->count * sizeof *it.tiers),
                          .was_advanced = arena_alloc(arena, search->count)};
    for (enum tier tier = TIER_LEAD; tier < TIER_UNTESTED; tier++)
        for (size_t i = 0; i < search->count; i++)
            if (search->tiers[i] == tier) {
                it.tiers[i] = tier;
                vec_add(arena, &it.order, (int)i);
            }
    enum bisection_state state = BISECTION_NONE;
    while (!state && !it.is_stopped && it.cleared < it.order.count)
        state = try_next_tier(&it);
    state = state ? state : try_suspects_alone(&it);
    search->cleared = (struct numbers){it.order.at, it.cleared, 0};
    return it.is_stopped ? BISECTION_STOPPED : state;
}
