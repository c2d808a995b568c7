/* Names and source lines for a file's addresses, from it or from its separate debug file. */
#pragma once

#include <elfutils/libdwfl.h>

#include "elf/excerpt.h"
#include "model/frame.h"

struct debug_file {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read; the calls below then find nothing */
    struct excerpt excerpt;
};

/* `path` is one that we can open: see root_path. */
void debug_open(struct debug_file *file, const char *path);
void debug_close(struct debug_file *file);

/* All of these take link-time addresses, and give names that are still mangled. */
const char *debug_symbol(const struct debug_file *file, uint64_t address);
/* The names of the functions that start at many addresses, in one pass over the symbols. */
void debug_symbols(const struct debug_file *file, size_t count, const uint64_t *addresses,
                   const char **names);
/* The source position, then that of each call through which it was inlined. All but the last
 * frame have a function. Empty without line information. */
struct frames debug_source(struct arena *arena, const struct debug_file *file, uint64_t address);
/* In hex, or NULL. */
const char *debug_build_id(struct arena *arena, const struct debug_file *file);
