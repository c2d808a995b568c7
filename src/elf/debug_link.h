/* Separate debug files, on this machine only. libdw's own search ends by asking the servers in
 * DEBUGINFOD_URLS, which would hold up the job and tell them what it runs. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/arena.h"

/* The debug file of `elf`, which was opened from `path`; or NULL. `path` may be NULL. */
const char *debug_link_find(struct arena *arena, Elf *elf, const char *path);
/* The find_debuginfo of Dwfl_Callbacks. It passes over a file that needs an excerpt. */
int debug_link_open(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr start,
                    const char *path, const char *link, GElf_Word sum, char **found);
