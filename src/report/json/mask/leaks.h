/* Finds the bytes of a report's texts that repeat a part of an argument.
 * First give it every text, then the arguments and the names, then ask about the program's texts,
 * and last about cudiag's own sentences. */
#pragma once

#include "report/json/mask/pieces.h"

/* Ready for use when zeroed, with an arena. */
struct leaks {
    struct arena *arena;
    /* Those of the report, which is small however long the arguments are. */
    struct piece_table pieces;
    /* From a few bytes of the program's texts to a bit for each that leaks. */
    struct piece_table quotes;
};

void leaks_expect_text(struct leaks *leaks, const char *text);
void leaks_add_argument(struct leaks *leaks, const char *argument);
/* What this text shows is a leak nowhere. */
void leaks_add_public(struct leaks *leaks, const char *text);
/* What this name shows is a leak in a sentence only as a part of a quotation. */
void leaks_add_name(struct leaks *leaks, const char *name);

/* Both fill in one flag for each byte. `leaked` is zeroed, and has room for the NUL too. */
void leaks_in_foreign_text(struct leaks *leaks, const char *text, bool *leaked);
void leaks_in_sentence(const struct leaks *leaks, const char *text, bool *leaked);
