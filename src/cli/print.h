/* Sends each form of the report to where the options say. */
#pragma once

#include "cli/output.h"
#include "diagnose/session.h"

struct outputs {
    struct output text, json, timeline;
    struct run_record earlier; /* of what has been printed already */
};

bool print_prepare(const struct session *session, struct outputs *outputs, struct error *error);
/* A second call prints what has changed. */
bool print_report(const struct session *session, struct outputs *outputs, struct error *error);
/* --explain, --help and --version. */
bool print_manual(const struct session *session, const struct outputs *outputs, const char *version,
                  struct error *error);
