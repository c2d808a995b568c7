/* What a live run learns from the files after the process has ended. */
#pragma once

#include "target/core/contents.h"

/* Needs the modules. Only files that are the builds in the core are read. */
void core_files_examine(struct target *target, const struct core *core);
