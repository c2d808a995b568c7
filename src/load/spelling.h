/* The ways in which two compilers spell one function's symbol. */
#pragma once

#include "model/loading.h"

struct spelling {
    const char *symbol;
    const char *base; /* the qualified name, without parameters and what the string ABI changes */
    const char *key;  /* text that every other spelling contains, in some letter case */
};

struct spelling spelling_of(struct arena *arena, const char *symbol);
/* True if `other` is another spelling, with the kind of difference. */
bool spelling_differs(const struct spelling *wanted, const char *other, enum clue_kind *kind);
