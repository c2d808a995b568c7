/* --explain, --help and --version. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"

/* `status` is set only by --explain=site. */
bool help_print(struct arena *arena, const struct options *options, const struct output *output,
                const char *version, int *status, struct error *error);
