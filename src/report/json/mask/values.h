/* Keeps the values of private variables out of what a report quotes of the program. */
#pragma once

#include "model/finding.h"

/* Masks `shown`, a shallow copy of `judged` that may hold less, and leaves what it points to as it
 * is. `variables` are NAME=value. */
void values_mask(struct arena *arena, const struct strings *variables, const struct report *judged,
                 struct report *shown);
