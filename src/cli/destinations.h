/* Where each form of the report goes, as the options say. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "diagnose/session.h"

struct destinations {
    struct output text, json, timeline;
    bool collect_refused;
    struct strings shared_paths; /* those that other ranks write too */
};

/* Expands %r, %h and %p in the paths of the reports, and in the session's folder for --collect. */
void destinations_expand(struct destinations *destinations, struct options *options,
                         struct session *session);
/* Checks that each can be written, and that none would replace an input or another report. A rank
 * only warns of those that fail, and marks them as refused. */
bool destinations_prepare(struct destinations *destinations, const struct options *options,
                          const struct session *session, struct error *error);
/* Tries the refused ones again: a mount may have come back, or the job may have made the folder. */
void destinations_retry(struct destinations *destinations, const struct options *options,
                        const struct session *session);
