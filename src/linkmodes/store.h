/* The folder of --link-dir: programs built on one node, to be run on another. */
#pragma once

#include "linkmodes/recipes.h"
#include "model/link.h"

struct store {
    struct arena *arena;
    const char *path;
};

/* Creates the folder if need be. */
bool store_open(struct store *store, const char *path, struct error *error);
/* Fills in the row as it was when it had been built, or had failed to be. False, leaving it alone,
 * if there is no such record, or one of its files has gone. */
bool store_load(const struct store *store, const struct recipe *recipe, struct link_mode *row);
/* Copies the row's files from `built_in`, with the shared runtimes that they need from
 * `runtime_folders`, and then writes its record. */
bool store_save(const struct store *store, const struct recipe *recipe, const struct link_mode *row,
                const char *built_in, const struct strings *runtime_folders, struct error *error);
