/* Why a library was not found. */
#pragma once

#include "load/fix/fix_search.h"

/* Adds where the loader looked, what it passed over, what kept it from a copy, and the fix. */
void missing_library_explain(struct fix_search *search);
/* Adds the files of that name that the search saw and could not use. */
void missing_library_passed_over(struct arena *arena, struct link_map *link,
                                 const struct dso *missing, struct obstacle *obstacle);
