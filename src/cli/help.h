/* --explain, --help and --version. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"

bool help_print(struct arena *arena, const struct options *options, const struct output *output,
                const char *version, struct error *error);
