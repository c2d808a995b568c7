/* The single changes that can be made to our environment and limits. */
#pragma once

#include "diagnose/bisect/good.h"
#include "diagnose/bisect/search.h"
#include "model/finding.h"

struct setting_change {
    enum change_kind kind;
    const char *name;    /* of the variable; "ulimit -n" */
    const char *current; /* its value; NULL if it has none */
    const char *value;   /* the new one, or the entry */
    bool at_front;       /* of an entry that is added */
    struct soft_limit limit;
    enum tier tier;
    const char *untested; /* why, in TIER_UNTESTED */
    bool blocks;          /* alone, it made a trial neither fail nor work */
    bool is_undone;       /* the process that failed had the setting all the same */
    bool was_made_past;   /* in a trial that got past the failure */
};

/* Those of one variable are next to each other. */
struct setting_changes {
    struct VEC(struct setting_change) all;
    struct names never_empty; /* lists that keep an entry, whichever are removed */
    struct names commands;    /* of scripts, that have been looked for on PATH */
};

/* `good` may be NULL. */
struct setting_changes changes_list(struct arena *arena, const struct strings *environment,
                                    const struct good_settings *good);
/* A variable that every shell sets anew. */
bool change_passes_over(const char *name);
/* The first reason stands. */
void change_leave_untested(struct setting_change *change, const char *reason);
bool change_is_of_list(const struct setting_change *change);
/* Whether this environment has what the change takes away. */
bool change_is_undone_in(const struct setting_change *change, const struct strings *environment);
/* "WORK", "/opt/bin in PATH" */
const char *change_subject(struct arena *arena, const struct setting_change *change);
