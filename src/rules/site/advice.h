/* A site's own advice, and the findings that it fits. */
#pragma once

#include "model/finding.h"

struct site_entry {
    const char *id;
    struct facts globs; /* the finding must have each of these facts, with a value that matches */
    const char *say;
};

/* What could be used of a site.json. It is zeroed where there is none. */
struct site_file {
    struct site site;
    struct VEC(struct site_entry) entries;
    bool is_loaded; /* false if all of it is unusable */
};

/* Replaces the advice that a saved report came with. Only `site_advice` is written, which nothing
 * runs. The report may be a shallow copy. */
void advice_add(struct arena *arena, const struct site_file *file, struct report *report);
/* For a failing run: the contact, and the first of the file's problems. */
void advice_add_contact(struct arena *arena, const struct site_file *file, struct report *report);
