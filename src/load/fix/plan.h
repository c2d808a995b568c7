/* The change of environment that makes the loader take the copies that were found. */
#pragma once

#include "load/fix/search_state.h"

/* A change that is empty has no variable. */
struct plan {
    struct change path, preload;
};

/* The first pin takes the place of `old`. So many errors may remain. Empty if no change works. */
struct plan plan_for_pins(struct fix_search *search, const struct dso *old, const struct pins *pins,
                          size_t tolerated);
/* This change of LD_PRELOAD, if it removes the error. */
struct plan plan_for_preload(struct fix_search *search, struct change change);
/* Why the plan is unsafe, or NULL. */
const char *plan_unsafe(const struct plan *plan);
/* Adds its changes to the obstacle. */
void plan_adopt(struct fix_search *search, const struct plan *plan);
