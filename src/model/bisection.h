/* The runs of --bisect and --try-fix, and what the former shows. No private value is among it. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

enum experiment_result { RESULT_SAME, RESULT_GOT_PAST, RESULT_OTHER };

#define NO_CHANGE "none"

struct experiment {
    const char *change; /* in words */
    enum experiment_result result;
    double seconds;
    const char *ending; /* "succeeded", "failed as missing-library" */
};
struct experiments VEC(struct experiment);

enum change_kind {
    CHANGE_UNSET,
    CHANGE_SET, /* a variable that has another value */
    CHANGE_ADD, /* one that is absent */
    CHANGE_REMOVE_ENTRY,
    CHANGE_ADD_ENTRY,
    CHANGE_REORDER,
    CHANGE_LIMIT,
};

/* One part of the least change that gets past the failure. */
struct bad_setting {
    enum change_kind change;
    const char *name;  /* of the variable; "ulimit -n" */
    const char *value; /* that it has, or the entry; NULL if it has none, or that is private */
    const char *file;  /* the shell profile that set it, or NULL */
    int line;
    const char *module; /* that set it, or NULL */
    bool is_unread;     /* a variable that no process was seen to ask for */
};

struct untested {
    const char *name;   /* "WORK", "/opt/bin in PATH", "ulimit -n" */
    const char *reason; /* "a script expands it" */
};

enum bisection_state {
    BISECTION_NONE,
    BISECTION_FOUND,
    BISECTION_NOTHING_HELPS,
    BISECTION_UNSTEADY,
    BISECTION_REFUSED,
    BISECTION_STOPPED,
};

struct bisection {
    enum bisection_state state;
    const char *reason; /* for the last two */
    const char *good;   /* the file, if one was given */

    struct VEC(struct bad_setting) causes;
    const char *command; /* that makes the change */
    /* Those of its variables whose value is private, and that no command can take from the file. */
    struct strings to_copy;
    bool was_ended; /* the last run outlived the failure, and was not seen to succeed */

    /* Names, as in struct untested: */
    struct strings ruled_out;
    struct strings blocking;   /* with one of these changed, the run neither fails nor works */
    struct strings sufficient; /* if it was stopped: changed together, these get past the failure */
    struct VEC(struct untested) untested;
};
