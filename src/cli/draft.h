/* Text that is gathered in memory and written at once, so that parallel runs do not mix theirs. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "report/text/page.h"

struct draft {
    struct page page;
    char *text;
    size_t size;
};

void draft_begin(struct draft *draft, struct arena *arena, const struct options *options,
                 const struct output *output);
/* Frees the draft too. */
bool draft_send(struct draft *draft, const struct output *output, struct error *error);
