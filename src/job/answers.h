/* How the records of each node travel through srun's standard output, under --job. */
#pragma once

#include "base/vec.h"

struct answer {
    const char *node;
    const char *records; /* as in a file of --collect */
    struct strings unseen;
};
struct answers VEC(struct answer);

const char *answer_text(struct arena *arena, const struct answer *answer);
/* Those that came whole. Other lines, as from a site's prolog, are passed over. */
struct answers answers_read(struct arena *arena, const char *text);
