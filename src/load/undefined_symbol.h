/* Why a symbol is undefined: where it is after all, or under which other name. */
#pragma once

#include "load/fix/fix_search.h"

/* Notes the exports of `dso` that differ from the obstacle's symbol only in their spelling. */
void undefined_symbol_spellings(struct load_replay *replay, const struct dso *dso,
                                struct obstacle *obstacle);
/* Adds all the clues and the fix. */
void undefined_symbol_explain(struct fix_search *search);
