/* Keeps what a later release saved, on its way through this one. */
#pragma once

#include <jansson.h>

#include "model/unknown.h"

/* Puts each back into a report that the tables have written, if its place is still there. */
void unknowns_restore(json_t *root, const struct unknowns *unknowns);
/* For a part of a report that moves: those under the path `from` are added under `to`. */
void unknowns_move(struct arena *arena, const struct unknowns *unknowns, const char *from,
                   const char *to, struct unknowns *moved);
struct unknowns unknowns_without(struct arena *arena, const struct unknowns *unknowns,
                                 const char *path);
/* The first enumerated value under the path, or NULL. */
const struct unknown *unknowns_find_value(const struct unknowns *unknowns, const char *path);
