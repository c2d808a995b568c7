/* Trying other copies of a library, and changes of environment, in the model. */
#pragma once

#include "load/fix/scan.h"

struct fix_search {
    struct load_replay *replay;
    struct obstacle *obstacle;
    int call; /* the dlopen to replay, or AT_START */
    struct replayed_load baseline;
    struct link_error link_error;
    struct scan scan;
    bool doubtful; /* the candidate in hand works with no copy of another missing library */
    bool strict;   /* such a candidate is passed over */
};

/* Looks for a copy to take the place of `dso`, or to be found where none was. Adds the copies
 * that it judged to the obstacle and, if one fits, the change that makes the loader take it. */
bool fix_search_replace(struct fix_search *search, const struct dso *dso);
/* Likewise for the first loaded library of which another copy defines the symbol. */
bool fix_search_replace_provider(struct fix_search *search);
/* Adds this change of LD_PRELOAD, if that removes the error. */
void fix_search_preload(struct fix_search *search, struct change change);
/* Adds a copy to the obstacle, unless it has that file already. */
void fix_search_list_copy(struct fix_search *search, struct copy copy);
