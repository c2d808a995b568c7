/* Why a symbol is undefined: where it is after all, or under which other name. */
#pragma once

#include "load/fix/cure.h"

/* Notes the exports of `node` that differ from the obstacle's symbol only in their spelling. */
void nearmiss_spellings(struct inquest *inquest, const struct node *node,
                        struct obstacle *obstacle);
/* Adds all the clues and the cure. */
void nearmiss_explain(struct cure *cure);
