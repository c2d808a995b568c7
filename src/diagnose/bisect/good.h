/* GOOD of --bisect=GOOD: the settings with which the program works. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "model/limits.h"

struct good_variable {
    const char *name;
    const char *value;   /* NULL if it is not known */
    const char *unknown; /* why not, in words */
    bool is_plain_line;  /* the file can be read again, and has it as NAME=value on one line */
};

struct good_settings {
    const char *path;
    struct VEC(struct good_variable *) variables;
    struct map by_name;
    struct VEC(struct soft_limit) limits;
};

/* Reads a saved report, or the output of env, env -0 or export -p. `own` is our environment. */
bool good_load(struct arena *arena, const char *path, const struct strings *own,
               struct good_settings *good, struct error *error);
