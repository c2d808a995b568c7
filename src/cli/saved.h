/* The modes that read saved reports: --report and --compare. */
#pragma once

#include "diagnose/session.h"
#include "job/saved.h"

/* Both leave their result as the session's report. */
bool saved_report(struct session *session, struct error *error);
bool saved_compare(struct session *session, struct error *error);
