/* The frames that several branches share are printed once, with all their ranks. */
#include "rules/job/tree_words.h"

#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"
#include "base/text.h"

enum { BRANCHES_SHOWN = 8, RANGE_CHARACTERS = 60, FRAMES_ON_A_LINE = 3, INDENT = 2 };

struct branches VEC(const struct branch *);

const char *tree_rank_words(struct context *it, const struct numbers *ranks)
{
    SCRATCH_ARENA(scratch);
    struct numbers sorted = *ranks;
    const char *list = ranges_of_numbers(&scratch, &sorted);
    const char *comma =
        strlen(list) > RANGE_CHARACTERS ? memrchr(list, ',', RANGE_CHARACTERS) : NULL;
    if (comma)
        return arena_printf(it->arena, "%zu ranks (%.*s,...)", ranks->count, (int)(comma - list),
                            list);
    return arena_printf(it->arena, "rank%s %s", text_plural(ranks->count), list);
}

static const char *frame_at(const struct branch *branch, size_t depth)
{
    return depth < branch->position.frames.count ? branch->position.frames.at[depth] : NULL;
}

static bool all_share(const struct branches *branches, size_t depth)
{
    vec_each (branch, branches)
        if (!text_equal(frame_at(*branch, depth), frame_at(*branches->at, depth)))
            return false;
    return true;
}

static const char *path_words(struct context *it, const struct branch *branch, size_t from,
                              size_t to)
{
    struct strings frames = {0};
    for (size_t depth = from; depth < to; depth++)
        if (depth == from || depth + FRAMES_ON_A_LINE > to)
            vec_add(it->arena, &frames, frame_at(branch, depth));
        else if (depth == from + 1)
            vec_add(it->arena, &frames, "...");
    return strings_join(it->arena, &frames, " > ");
}

static const char *all_ranks_words(struct context *it, const struct branches *branches)
{
    SCRATCH_ARENA(scratch);
    struct numbers ranks = {0};
    vec_each (branch, branches)
        vec_each (rank, &(*branch)->ranks)
            vec_add(&scratch, &ranks, *rank);
    return tree_rank_words(it, &ranks);
}

static const char *end_words(struct context *it, const struct branch *branch)
{
    const struct position *position = &branch->position;
    bool moved = position->motion == MOTION_MOVED;
    if (position->state == RANK_IN_MPI && moved)
        return arena_printf(it->arena, "in %s, and working",
                            position->call ? position->call : "MPI");
    if (position->state == RANK_COMPUTING && position->motion == MOTION_STILL)
        return "spinning";
    return arena_printf(it->arena, "%s%s", position_state_words(it->arena, position),
                        moved && position->state != RANK_COMPUTING ? ", and working" : "");
}

static void describe_children(struct context *it, struct branches branches, size_t depth,
                              int indent);

/* They share the frames before `depth`, and that one too unless there is just one of them. */
static void describe_node(struct context *it, const struct branches *branches, size_t depth,
                          int indent)
{
    size_t end = depth;
    while (all_share(branches, end))
        end++;
    const char *path = path_words(it, *branches->at, depth, end);
    bool is_leaf = branches->count == 1;
    add_evidence(it, "%*s%s: %s%s%s", indent, "", all_ranks_words(it, branches), path,
                 is_leaf && *path ? ", " : "", is_leaf ? end_words(it, *branches->at) : "");
    if (!is_leaf)
        describe_children(it, *branches, end, indent + INDENT);
}

static void describe_children(struct context *it, struct branches branches, size_t depth,
                              int indent)
{
    while (branches.count) {
        struct branches same = {0}, rest = {0};
        vec_add(it->arena, &same, *branches.at);
        for (const struct branch **branch = branches.at + 1; branch < branches.at + branches.count;
             branch++)
            vec_add(it->arena,

                    text_equal(frame_at(*branch, depth), frame_at(*branches.at, depth)) ? &same
                                                                                        : &rest,
                    *branch);
        describe_node(it, &same, depth, indent);
        branches = rest;
    }
}

static int odd_then_largest(const void *a, const void *b, void *odd)
{
    const struct branch *one = *(const struct branch *const *)a,
                        *other = *(const struct branch *const *)b;
    if (one == odd || other == odd)
        return (other == odd) - (one == odd);
    if (one->ranks.count != other->ranks.count)
        return one->ranks.count < other->ranks.count ? 1 : -1;
    return one->first_rank - other->first_rank;
}

void tree_describe(struct context *it, const struct job_hang *hang)
{
    const struct rank_tree *tree = hang->tree;
    struct branches shown = {0}, rest = {0};
    vec_each (branch, &tree->branches)
        vec_add(it->arena, &shown, *branch);
    if (shown.count)
        qsort_r(shown.at, shown.count, sizeof *shown.at, odd_then_largest, (void *)hang->odd);
    if (shown.count > BRANCHES_SHOWN) {
        rest = (struct branches){shown.at + BRANCHES_SHOWN, shown.count - BRANCHES_SHOWN, 0};
        shown.count = BRANCHES_SHOWN;
    }
    add_evidence(it, "Where the %d ranks stand:", tree->size);
    describe_children(it, shown, 0, INDENT);
    if (rest.count)
        add_evidence(it, "  %s: at %zu more place%s, which --json lists",
                     all_ranks_words(it, &rest), rest.count, text_plural(rest.count));
    if (tree->absent.count)
        add_evidence(it, "  %s: %s", tree_rank_words(it, &tree->absent),
                     tree->is_complete ? "not running" : "not seen");
}
