/* The modes that read saved reports: --report, --compare, and the file of --for-node. */
#pragma once

#include "diagnose/session.h"

bool saved_load(struct arena *arena, const char *path, struct report *report, struct error *error);
/* Both leave their result as the session's report. */
bool saved_report(struct session *session, struct error *error);
bool saved_compare(struct session *session, struct error *error);
