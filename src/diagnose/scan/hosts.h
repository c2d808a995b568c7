/* Whether a library that does not load alone would load in a program of its installation. */
#pragma once

#include "diagnose/scan/predict.h"
#include "diagnose/scan/walk.h"

/* Ready for use with the first two set. Its memory is the walk's. */
struct hosts {
    const struct tree_walk *walk;
    struct predictor *predictor;
    struct map linked;    /* from a library's identity to the paths by which sound files load it */
    struct map spellings; /* all those paths */
    struct map openers;   /* from an installation, with a library's name or without, to programs */
    struct map callers;   /* from an installation to its own files that call dlopen */
    struct map known;     /* the callers and the run paths that those two have */
    struct map libraries; /* from an installation and a soname to an enum hosting, once asked */
};

/* To be called for every file. */
void hosts_learn(struct hosts *hosts, const struct process *process, bool loads);

enum hosting {
    HOSTING_NONE,
    HOSTING_POSSIBLE, /* its installation has the missing library, and may load that first */
    HOSTING_SHOWN,
};

/* `library` is the name that it misses, or of which it gets a wrong copy; it may be NULL. */
enum hosting hosts_find(struct hosts *hosts, const char *path, const char *library,
                        bool is_missing);
