/* A rule recognises one kind of fault in the evidence. It does no I/O. */
#pragma once

#include "model/finding.h"

/* Of the rules that fit a process, the one nearest the top gives the finding. */
enum precedence {
    RANK_NOT_A_PROGRAM,
    RANK_EXEC,
    RANK_LOAD_CAUSE, /* one that also shows as a plainer loading error */
    RANK_CUDA,       /* libcuda can be the missing library; these rules yield where it is not */
    RANK_LOAD,
    RANK_DUPLICATE_RUNTIME,
    RANK_SYMBOL_CLASH,
    RANK_INIT_ORDER,
    RANK_FAULT,
    RANK_CONSTRUCTOR,
    RANK_CRASH,
    RANK_UNSPECIFIC,
};

/* What a rule is asked about. */
struct inquiry {
    struct arena *arena;
    const struct evidence *evidence;
    const struct process *process;
};

struct rule {
    const char *id;
    enum precedence rank;
    const char *summary;     /* one line, for the list of ids */
    const char *explanation; /* for --explain and the manual; a newline starts a paragraph */
    /* Fills in the finding if the rule explains why the process failed or, under --no-run, why
     * it would. May be NULL. */
    bool (*explain)(const struct inquiry *inquiry, struct finding *finding);
    /* Asked about every process, healthy or not. The finding starts as a warning. May be NULL. */
    bool (*warn)(const struct inquiry *inquiry, struct finding *finding);
    /* Asked, with no process, why the probe or a link mode did not succeed. May be NULL. */
    bool (*explain_stack)(const struct inquiry *inquiry, struct finding *finding);
};

/* Every rule, then NULL. make generates it: src/rules/some-id.c defines rule_some_id. */
extern const struct rule *const rule_registry[];
