/* The half of the ELF target that reads sections, as the analysis of a crash does. */
#pragma once

#include "base/arena.h"
#include "elf/binary.h"

void examine_sections(struct arena *arena, const struct binary *binary, const char *path);
