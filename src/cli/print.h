/* Sends each form of the report to its destination. */
#pragma once

#include "cli/destinations.h"
#include "rules/site/advice.h"

struct printer {
    const struct options *options;
    struct destinations to;
    struct run_record earlier; /* of what has been printed already */
    struct site_file site;     /* read once at most: its mount may be dead */
    bool has_read_site, failed;
};

/* `context` is a struct printer. A second call prints what has changed. */
void print_report(const struct session *session, void *context);
/* A program that was not found gets one line in place of a report. The site's words follow it. */
void print_advice_on_absence(const struct session *session, struct printer *printer);
