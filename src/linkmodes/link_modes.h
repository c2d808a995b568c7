/* The table of --link-modes: the kernel, built and run under each way of linking. */
#pragma once

#include "linkmodes/row_run.h"

struct link_request {
    const char *list;   /* of modes, separated by commas; NULL for all */
    const char *folder; /* that keeps the programs; may be NULL */
    bool quiet;
    struct row_runner runner;
};

/* Whether the list and the folder can be used. Called before anything runs. */
bool link_modes_check(const char *list, const char *folder, struct error *error);
/* Adds the rows to the evidence of the user's program. None is built if that was interrupted. */
bool link_modes_run(struct arena *arena, const struct link_request *request,
                    struct evidence *evidence, struct error *error);
