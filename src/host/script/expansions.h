/* The variables that the text of a shell script or makefile may expand. It errs toward too many. */
#pragma once

#include "base/map.h"

void expansions_find(struct arena *arena, struct names *variables, const char *text);
/* Every word that could be a variable's name. */
void expansions_add_words(struct arena *arena, struct names *words, const char *text);
