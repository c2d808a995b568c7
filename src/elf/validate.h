/* The checks that the kernel and the loader make of an ELF file, and the ones that they skip. */
#pragma once

#include "elf/dynamic.h"
#include "model/loading.h"

/* Sets the flaw of a file that is cut short, or whose segments or tables cannot be used. */
void validate_file(const struct dynamic *dynamic, struct copy *file);
/* Sets the flaw of a sound file that glibc refuses as a library. */
void validate_library(const struct dynamic *dynamic, struct copy *file);
