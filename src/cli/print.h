/* Sends each form of the report to its destination. */
#pragma once

#include "cli/destinations.h"

struct printer {
    const struct options *options;
    struct destinations to;
    struct run_record earlier; /* of what has been printed already */
    bool failed;
};

/* `context` is a struct printer. A second call prints what has changed. */
void print_report(const struct session *session, void *context);
