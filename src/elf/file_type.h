/* What a file is that stands where an ELF file should. */
#pragma once

#include "base/root.h"
#include "model/loading.h"

/* Sets the flaw and detail of the regular file at `file->path`, which libelf has refused. */
void file_type_identify(struct arena *arena, const struct root *root, struct copy *file);
