/* Several changes together: as a remedy, in words, and as a command. `chosen` are their indices, in
 * rising order. */
#pragma once

#include "diagnose/bisect/changes.h"

/* Those of `wanted` that may be made together, in rising order. */
struct numbers change_set_allowed(struct arena *arena, const struct setting_changes *changes,
                                  const struct numbers *wanted);
struct remedy change_set_remedy(struct arena *arena, const struct setting_changes *changes,
                                const struct numbers *chosen);
/* The first and the last few, with no variable's value. */
const char *change_set_words(struct arena *arena, const struct setting_changes *changes,
                             const struct numbers *chosen);
/* Sets the bisection's `command` and `to_copy`. `good` may be NULL. */
void change_set_command(struct arena *arena, const struct setting_changes *changes,
                        const struct numbers *chosen, const struct good_settings *good,
                        struct bisection *bisection);
