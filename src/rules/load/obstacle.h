/* What the rules about exec and loading all say: the chain, the winner, the copies, the cure. */
#pragma once

#include "model/rule.h"

/* A finding that is being written about an obstacle. */
struct telling {
    struct arena *arena;
    const struct process *process;
    const struct obstacle *obstacle;
    struct finding *finding;
};

#define SAY(telling, ...) finding_evidence((telling)->arena, (telling)->finding, __VA_ARGS__)
#define ADVISE(telling, ...) finding_fix((telling)->arena, (telling)->finding, __VA_ARGS__)
#define HEADLINE(telling, ...) finding_summary((telling)->arena, (telling)->finding, __VA_ARGS__)

/* Calls `tell` if the obstacle that explains the failure is of this kind. */
bool obstacle_explain(const struct inquiry *inquiry, struct finding *finding,
                      enum obstacle_kind kind, void (*tell)(const struct telling *));
/* Calls `tell` for an obstacle of this kind that the program survived, or would survive. */
bool obstacle_warn(const struct inquiry *inquiry, struct finding *finding, enum obstacle_kind kind,
                   void (*tell)(const struct telling *));

/* Defines `explain` and `warn` for a rule whose words come from `tell`. */
#define OBSTACLE_HOOKS(kind, tell)                                                                 \
    static bool explain(const struct inquiry *inquiry, struct finding *finding)                    \
    {                                                                                              \
        return obstacle_explain(inquiry, finding, kind, tell);                                     \
    }                                                                                              \
    static bool warn(const struct inquiry *inquiry, struct finding *finding)                       \
    {                                                                                              \
        return obstacle_warn(inquiry, finding, kind, tell);                                        \
    }

/* Short enough for a sentence. Pass NULL through as "?". */
const char *tell_text(const struct telling *telling, const char *text);
const char *tell_symbol(const struct telling *telling, const char *symbol);
const char *tell_quoted(const struct telling *telling, const char *word);
/* The first few, and how many more there are. */
const char *tell_list(const struct telling *telling, const struct strings *items, size_t limit);
/* "SCRIPT, line 3", from a clue's detail and amount. */
const char *tell_script(const struct telling *telling, const struct clue *clue);
/* "2.36" */
const char *tell_release(const struct telling *telling, int64_t release);

/* Evidence: the chain that led there, and the call. */
void tell_chain(const struct telling *telling);
/* Evidence: which rule chose the file, and who set that up. */
void tell_winner(const struct telling *telling);
/* Evidence: the other copies, and why each would or would not do. */
void tell_copies(const struct telling *telling);
/* Fixes: the changes of environment, which also become the remedy. False if there are none. */
bool tell_changes(const struct telling *telling);
/* Fixes: those, and how to make them last or do without. False if no copy fits. */
bool tell_cure(const struct telling *telling);
/* A fix for a file with this flaw. */
void tell_repair(const struct telling *telling, const struct copy *file);
