/* Trying other copies of a library in the model. */
#pragma once

#include "load/fix/search_state.h"

/* Looks for a copy to take the place of `dso`, or to be found where none was. Adds the copies
 * that it judged to the obstacle and, if one fits, the change that makes the loader take it. */
bool fix_search_replace(struct fix_search *search, const struct dso *dso);
/* Likewise for the first loaded library of which another copy defines the symbol. */
bool fix_search_replace_provider(struct fix_search *search);
/* Adds a copy to the obstacle, unless it has that file already. */
void fix_search_list_copy(struct fix_search *search, struct copy copy);
