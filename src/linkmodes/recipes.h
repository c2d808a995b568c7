/* The link modes: what each builds, and what it runs. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/vec.h"

enum { RECIPE_RUNS = 4 };

enum expectation {
    EXPECT_KERNEL,
    EXPECT_NO_GPU_WORK,
    EXPECT_NOT_A_PROGRAM,
    EXPECT_DRIVER_FAILURE,
};

/* Both names are of files that the recipes make. */
struct recipe_run {
    const char *program, *argument;
    const char *label; /* tells it from the row's other runs */
};

struct recipe {
    const char *mode;
    struct recipe_run runs[RECIPE_RUNS + 1]; /* then a zeroed one */
    enum expectation expectation;
    const char *why, *fix; /* for a mode that is wrong on purpose; the rules may have the fix */
};
struct recipes VEC(const struct recipe *);

/* The modes in a comma-separated list, in the table's order. NULL chooses all. */
bool recipes_choose(struct arena *arena, const char *list, struct recipes *chosen,
                    struct error *error);
/* What a row needs at run time. */
struct strings recipe_files(struct arena *arena, const struct recipe *recipe);
/* The command that makes a file, less its -o; NULL if none does. In it, @NAME is a setting of the
 * toolchain, %PATH is a source, and the name of another such file is an input. */
const char *recipe_command(const char *file);
