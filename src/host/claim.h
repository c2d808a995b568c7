/* Work that the ranks of a node need only once. The first to ask a question claims it; the others
 * wait for its answer, and reuse that. Only a worker may ask. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "base/vec.h"

/* Who shares answers. With only the arena set, the askers within this process do. */
struct claims {
    struct arena *arena;
    const char *topic;  /* a part of the file's name */
    const char *launch; /* a name that the ranks share; NULL if this is no rank */
    /* A rank that asks again from another process belongs to a new launch. -1 waives this. */
    int rank;
    pid_t pid;
    int lasts_s, patience_s; /* of an answer; of a wait for one */
    bool one_at_a_time;      /* a claim holds up the other questions and launches too */
    struct map answers;
};

struct claim {
    struct claims *claims;
    const char *key;
    int fd; /* holds the lock while the claim is ours; else -1 */
    bool is_answered;
    struct strings answer;
};

/* Waits while another rank has the claim. Without an answer, the caller does the work and then
 * calls claim_settle. `claims` may be NULL, and nothing is then shared. */
struct claim claim_take(struct claims *claims, const struct strings *question);
/* Gives the answer, and closes the descriptor. False if other ranks cannot read that answer. */
bool claim_settle(struct claim *claim, const struct strings *answer);

/* The earlier answer to the question, or else that of `search`. Either tells only where to look:
 * files may have changed since, so the caller checks what it offers. */
struct strings claims_ask(struct claims *claims, const struct strings *question,
                          struct strings (*search)(void *context), void *context);

/* A question from its words, of which any may be NULL. */
#define CLAIM_QUESTION(...)                                                                        \
    (&(struct strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})
