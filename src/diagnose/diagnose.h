/* One diagnosis, from what was asked for to the printed report. */
#pragma once

#include "diagnose/session.h"

/* `print` gets the judged session. It is called a second time if a rank's probe adds to the report.
 * False means that cudiag itself failed, and printed nothing. */
bool diagnose(struct session *session, void (*print)(const struct session *session, void *context),
              void *context, struct error *error);
