/* The ranks of one launch, grouped by where they stand. It takes four bytes for each. */
#pragma once

#include "model/position.h"

struct branch {
    struct position position;
    struct numbers ranks;
    /* Of the lowest of them: */
    int first_rank;
    const char *host; /* NULL unless the job was seen on several nodes */
    const void *run;  /* the caller's: its process, or the cause that its record is merged under */
};

/* Ready for use when zeroed. */
struct rank_tree {
    struct VEC(struct branch *) branches;
    int size;              /* of the launch; 0 if it is not known */
    bool is_complete;      /* a rank that is in no branch is not running anywhere */
    bool has_repeats;      /* its ranks are of several launches, which cannot be told apart */
    struct numbers absent; /* needs rank_tree_close */
};

/* Keeps nothing of the position's memory. Past a limit, places are told apart by state alone. */
struct branch *rank_tree_add(struct arena *arena, struct rank_tree *tree, int rank,
                             const struct position *position);
/* After the last rank. Sorts each branch, and counts a rank that was given twice once. */
void rank_tree_close(struct arena *arena, struct rank_tree *tree);
struct position_groups rank_tree_groups(struct arena *arena, const struct rank_tree *tree);
