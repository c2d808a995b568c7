/* A job has few places, and neighbouring ranks mostly share one, so a list does for finding them.
 */
#include "rules/job/rank_tree.h"

#include <sys/param.h>

#include "base/ranges.h"
#include "base/text.h"

enum { BRANCH_LIMIT = 100, SIZE_LIMIT = 1 << 24 };

static bool is_same_place(const struct position *a, const struct position *b)
{
    if (a->state != b->state || a->frames.count != b->frames.count ||
        (a->call != b->call && !text_equal(a->call, b->call)))
        return false;
    for (size_t i = a->frames.count; i--;)
        if (!text_equal(a->frames.at[i], b->frames.at[i]))
            return false;
    return true;
}

static struct branch *branch_at(struct arena *arena, struct rank_tree *tree,
                                const struct position *position)
{
    vec_each (branch, &tree->branches)
        if (is_same_place(&(*branch)->position, position))
            return *branch;
    if (tree->branches.count >= BRANCH_LIMIT && (position->frames.count || position->call))
        return branch_at(arena, tree,
                         &(struct position){position->state, .motion = position->motion});
    struct branch *branch = arena_alloc(arena, sizeof *branch);
    branch->position = (struct position){
        position->state, .call = arena_strdup(arena, position->call), position->motion};
    vec_each (frame, &position->frames)
        vec_add(arena, &branch->position.frames, arena_strdup(arena, *frame));
    vec_add(arena, &tree->branches, branch);
    return branch;
}

struct branch *rank_tree_add(struct arena *arena, struct rank_tree *tree, int rank,
                             const struct position *position)
{
    struct branch *branch = branch_at(arena, tree, position);
    enum motion *motion = &branch->position.motion;
    if (*motion != MOTION_MOVED && position->motion != MOTION_STILL)
        *motion = position->motion == MOTION_MOVED ? MOTION_MOVED : MOTION_UNKNOWN;
    branch->first_rank = branch->ranks.count ? MIN(branch->first_rank, rank) : rank;
    vec_add(arena, &branch->ranks, rank);
    return branch;
}

void rank_tree_close(struct arena *arena, struct rank_tree *tree)
{
    SCRATCH_ARENA(scratch);
    int end = MIN(tree->size, SIZE_LIMIT);
    vec_each (branch, &tree->branches)
        vec_each (rank, &(*branch)->ranks)
            end = MAX(end, MIN(*rank, SIZE_LIMIT - 1) + 1);
    uint16_t *branch_of = arena_alloc(&scratch, end * sizeof *branch_of); /* its index plus one */
    vec_each (branch, &tree->branches) {
        uint16_t number = branch - tree->branches.at + 1;
        vec_each (rank, &(*branch)->ranks) {
            tree->has_repeats |= *rank >= end || (branch_of[*rank] && branch_of[*rank] != number);
            if (*rank < end)
                branch_of[*rank] = number;
        }
        (*branch)->ranks.count = 0;
    }
    for (int rank = 0; rank < end; rank++)
        vec_add(arena,
                branch_of[rank] ? &tree->branches.at[branch_of[rank] - 1]->ranks : &tree->absent,
                rank);
    tree->size = end;
}

struct position_groups rank_tree_groups(struct arena *arena, const struct rank_tree *tree)
{
    struct position_groups groups = {0};
    vec_each (branch, &tree->branches)
        vec_add(arena, &groups,
                {(*branch)->position, (int)(*branch)->ranks.count,
                 ranges_of_numbers(arena, &(*branch)->ranks)});
    return groups;
}
