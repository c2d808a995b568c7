/* What in a report may be an argument, and what cannot be. */
#pragma once

#include "base/map.h"
#include "model/finding.h"
#include "report/json/mask/leaks.h"
#include "report/json/schema.h"

enum mask { MASK_NONE, MASK_ARGUMENT, MASK_HOME, MASK_USER };
extern const char *const mask_words[];

enum role {
    ROLE_FOREIGN,  /* may be anything */
    ROLE_SENTENCE, /* ours, and may quote the former */
    ROLE_NAME,     /* comes from the node, a symbol table or cudiag, never from an argument */
    ROLE_SITE,     /* written before the run, so it quotes no argument, and vouches for none */
    ROLE_ARGUMENT,
};

/* Ready for use when zeroed, with an arena in `leaks`. */
struct secrets {
    struct rewriter rewriter;
    struct leaks leaks;
    struct map names, texts;
    struct strings name_list, arguments;
    struct strings commands; /* that a finding may quote */
};

enum role secrets_role(const struct string_place *place);
void secrets_learn(struct secrets *it, const struct report *report);
