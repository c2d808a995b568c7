/* Works out from ELF files how a program was built. */
#pragma once

#include "elf/binary.h"
#include "model/process.h"

/* The compilers, the linkage of each runtime, and the link modes that match. */
void build_describe(struct arena *arena, struct process *process);
/* Those that signed the file's .comment section. */
struct strings build_compilers(struct arena *arena, const struct binary *binary);
/* A copy of the first string in the section that starts with `text`, from there on. */
const char *build_string_in(struct arena *arena, const struct binary *binary, const char *section,
                            const char *text);
