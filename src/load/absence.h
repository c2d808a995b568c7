/* Why a library was not found. */
#pragma once

#include "load/fix/cure.h"

/* Adds where the loader looked, what it passed over, what kept it from a copy, and the cure. */
void absence_explain(struct cure *cure);
/* Adds the files of that name that the search saw and could not use. */
void absence_passed_over(struct arena *arena, struct link *link, const struct node *missing,
                         struct obstacle *obstacle);
