/* The one answer that the rules give to a question. */
#pragma once

#include "rules/rule.h"

struct conclusion {
    const struct rule *rule; /* NULL if none fits */
    struct finding finding;
};

/* The finding of the most specific rule that fits. */
struct conclusion conclude(struct context question);
/* The same, with one rule to choose from. */
struct conclusion conclude_by_rule(struct context *question, const struct rule *rule);
/* A rule that tells only how a program ended has found why, too. */
bool conclusion_has_reason(const struct finding *finding);
/* Gives a plain verdict its leads. */
void conclusion_add_leads(struct conclusion *conclusion, struct context question);
/* A failure of MPI_Init with no known reason, which another rank may know. */
bool conclusion_is_bare_mpi_failure(const struct conclusion *conclusion);
/* A failure of NCCL that only follows from the end of another rank. */
bool conclusion_is_lost_peer(const struct conclusion *conclusion);
/* Whether the rule's finding can keep its id and gain a cause, and whether it can be that cause. */
bool conclusion_may_gain_cause(const struct rule *rule);
bool conclusion_may_be_cause(const struct rule *rule);
