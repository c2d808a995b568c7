/* The settings of a toolchain that its compilers have to be asked for. */
#pragma once

#include "linkmodes/toolchain.h"

/* Any setting that a recipe may name. A compiler is run only when one first needs it. */
const struct setting *flags_get(struct toolchain *toolchain, const struct build_dir *build_dir,
                                const char *name);
