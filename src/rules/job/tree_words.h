/* A rank tree as lines of evidence. */
#pragma once

#include "rules/job/hang_pattern.h"
#include "rules/writers.h"

/* "rank 2", "ranks 0-1,3" */
const char *tree_rank_words(struct context *it, const struct numbers *ranks);
/* The odd ones come first, and are never left out. */
void tree_describe(struct context *it, const struct job_hang *hang);
