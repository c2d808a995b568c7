/* What the steps of one search for a fix share. */
#pragma once

#include "load/fix/scan.h"

struct fix_search {
    struct load_replay *replay;
    struct obstacle *obstacle;
    int call; /* the dlopen to replay, or AT_START */
    struct replayed_load baseline;
    struct link_error link_error;
    struct scan scan;
    bool doubtful; /* the candidate in hand works with no copy of another missing library */
    bool strict;   /* such a candidate is passed over */
    /* The first copy that fits but is unsafe. It is the fix only if no safe one follows. */
    struct offer *unsafe_offer;
};
