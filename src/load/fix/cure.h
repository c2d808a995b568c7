/* Trying other copies of a library, and changes of environment, in the model. */
#pragma once

#include "load/fix/survey.h"

struct cure {
    struct inquest *inquest;
    struct obstacle *obstacle;
    int call; /* the dlopen to replay, or AT_START */
    struct replay baseline;
    struct trouble trouble;
    struct survey survey;
    bool doubtful; /* the candidate in hand works with no copy of another missing library */
    bool strict;   /* such a candidate is passed over */
};

/* Looks for a copy to take the place of `node`, or to be found where none was. Adds the copies
 * that it judged to the obstacle and, if one fits, the change that makes the loader take it. */
bool cure_replace(struct cure *cure, const struct node *node);
/* Likewise for the first loaded library of which another copy defines the symbol. */
bool cure_replace_provider(struct cure *cure);
/* Adds this change of LD_PRELOAD, if that removes the trouble. */
void cure_preload(struct cure *cure, struct change change);
/* Adds a copy to the obstacle, unless it has that file already. */
void cure_list_copy(struct cure *cure, struct copy copy);
