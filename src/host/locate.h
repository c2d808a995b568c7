/* Finds the program to run, and cudiag's own parts. */
#pragma once

#include "base/arena.h"

/* As a shell would with this PATH, which may be NULL. NULL if there is no such file. */
const char *locate_program(struct arena *arena, const char *name, const char *list);
/* cudiag's own program; NULL if that cannot be told. */
const char *locate_self(struct arena *arena);
/* `name` among the installed parts, or in `source_folder` of a build tree. NULL if it
 * is missing. */
const char *locate_part(struct arena *arena, const char *source_folder, const char *name);
/* PREFIX, if this is PREFIX/bin/cudiag. NULL otherwise, as in a build tree. */
const char *locate_prefix(struct arena *arena);
