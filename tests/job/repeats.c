/* Gives random lists to the parts of the merge that profit from what repeats, and compares their
 * answers with plain counting. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"
#include "base/text.h"
#include "job/similar_lists.h"
#include "job/tally.h"

enum { ROUNDS = 100, RUNS = 100, PROPERTIES = 90, LONGEST = 80, RANKS = 70000 };

struct list {
    int count, at[LONGEST];
};

static int below(int limit)
{
    return (int)(random() % limit);
}

/* Some are long, and some begin with the whole of another. */
static const char *property(struct arena *arena, int number)
{
    return arena_printf(arena, "variable V%d=%0*d%s", number / 6, number / 6 * 9, number % 3,
                        number % 6 < 3 ? "" : ".tcp");
}

static void change(struct list *list)
{
    int *at = list->at + below(list->count + 1), *end = list->at + list->count, how = below(5);
    if (how < 2 && list->count < LONGEST) {
        memmove(at + 1, at, (end - at) * sizeof *at);
        *at = below(PROPERTIES);
        list->count++;
    } else if (how == 2 && at < end) {
        memmove(at, at + 1, (end - at - 1) * sizeof *at);
        list->count--;
    } else if (at < end) {
        *at = how == 3 ? below(PROPERTIES) : *at ^ 1;
    }
}

static const char *count_plainly(struct arena *arena, const struct list *list, int *runs)
{
    struct strings texts = {0};
    bool has[PROPERTIES] = {0};
    for (int i = 0; i < list->count; i++) {
        vec_add(arena, &texts, property(arena, list->at[i]));
        runs[list->at[i]] += !has[list->at[i]];
        has[list->at[i]] = true;
    }
    return strings_join(arena, &texts, "\t");
}

static void check_lists(struct similar_lists *kept)
{
    SCRATCH_ARENA(arena);
    struct list list = {0};
    struct tally tally = {0};
    int runs[PROPERTIES] = {0};
    const char *texts[RUNS];
    size_t places[RUNS];
    for (int run = 0; run < RUNS; run++) {
        for (int changes = below(below(20) ? 3 : 100); changes; changes--)
            change(&list);
        tally_add(&arena, &tally, texts[run] = count_plainly(&arena, &list, runs));
        places[run] = similar_lists_add(kept, texts[run]);
    }
    for (int i = 0; i < PROPERTIES; i++)
        if (tally_runs_with(&tally, property(&arena, i)) != runs[i])
            errx(1, "%s is not counted %d times", property(&arena, i), runs[i]);
    for (int run = 0; run < RUNS; run++)
        if (!text_equal(similar_lists_get(kept, places[run]), texts[run]))
            errx(1, "this list came back changed: %s", texts[run]);
    similar_lists_clear(kept);
    tally_free(&tally);
}

static void check_ranges(void)
{
    SCRATCH_ARENA(arena);
    struct numbers ranks = {0};
    vec_add(&arena, &ranks, 2000000000);
    for (int i = 0; i < 2 * RANKS; i++)
        if (i * 7919 % RANKS != 300)
            vec_add(&arena, &ranks, i * 7919 % RANKS);
    const char *text = ranges_of_numbers(&arena, &ranks);
    if (!text_equal(text, "0-299,301-69999,2000000000"))
        errx(1, "the ranges are %s", text);
}

int main(void)
{
    struct similar_lists kept = {0};
    for (int round = 0; round < ROUNDS; round++)
        check_lists(&kept);
    similar_lists_free(&kept);
    check_ranges();
    return 0;
}
