/* Builds the files of many rows at once: each file once, as many at a time as there are CPUs. */
#pragma once

#include "linkmodes/command.h"
#include "linkmodes/recipes.h"
#include "linkmodes/toolchain.h"
#include "model/link.h"

enum step_state { STEP_WAITING, STEP_RUNNING, STEP_DONE, STEP_FAILED };

struct step {
    const char *file;
    struct strings inputs;
    struct strings fallback;   /* the command to try next; empty if there is none */
    const char *optional_flag; /* the flag that the fallback does without */
    struct command command, first_try;
    enum step_state state;
};

struct plan {
    const struct build_dir *build_dir;
    struct toolchain *toolchain;
    const char *sources;
    struct VEC(struct step) steps; /* each after its inputs */
};

/* Returns NULL; or, adding nothing, says which compiler the row lacks. */
const char *plan_add(struct plan *plan, const struct recipe *recipe);
/* CC, CXX or NVCC, if it names a compiler that the row would use and its commands did not. */
const char *plan_unused_variable(const struct plan *plan, const struct recipe *recipe,
                                 const struct link_mode *row);
void plan_build(struct plan *plan);
/* Gives a row that was added its commands, its first mark, and the reason of a failure. */
void plan_fill_row(const struct plan *plan, const struct recipe *recipe, struct link_mode *row);
