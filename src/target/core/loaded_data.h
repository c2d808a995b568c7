/* What a core holds of a file beyond its first page, compared with a file on disk. */
#pragma once

#include "elf/dynamic.h"
#include "target/core/file.h"

enum agreement { AGREEMENT_NONE, AGREEMENT_UNKNOWN, AGREEMENT_FULL };

/* Of the names of the dynamic symbols and the needed libraries. */
enum agreement loaded_names_agree(const struct core_file *file, const struct dynamic *dynamic,
                                  uint64_t bias);
/* Whether the file has many pointers into itself, and the loader had set them as it says. */
bool loaded_pointers_agree(const struct core_file *file, const struct dynamic *dynamic,
                           uint64_t bias);
