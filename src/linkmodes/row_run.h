/* Runs the programs of one link mode under the tracer, and fills in its row. */
#pragma once

#include "linkmodes/build_dir.h"
#include "linkmodes/recipes.h"
#include "trace/request.h"

/* How a row's program is run, and the stages that the caller lends for it. */
struct row_runner {
    struct trace_request request; /* less the program */
    void (*complete)(void *context, struct evidence *evidence);
    void *context;
    void (*judge)(struct arena *arena, struct report *report);
};

/* What the rows of one table share. */
struct row_runs {
    struct arena *arena;
    const struct row_runner *runner;
    const struct build_dir *build_dir;
    const char *folder; /* that holds the programs */
    bool probed;
    struct probe probe; /* run once, when a row first fails at the driver */
};

/* False means that cudiag itself failed. */
bool row_run(struct row_runs *runs, const struct recipe *recipe, struct link_mode *row,
             struct error *error);
/* The signal by which someone asked cudiag to stop during this run, or 0. */
int row_run_interruption(const struct evidence *evidence);
