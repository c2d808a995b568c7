/* Looks for a missing module in the other Pythons that the user has at hand. */
#pragma once

#include "host/claim.h"
#include "load/python/search_path.h"

/* Fills in `python->providers`, the likeliest first. */
void providers_find(struct claims *claims, const struct installation *own,
                    const struct python_module *module, struct python *python);
