/* --scan: which of the programs and libraries under some paths would not load, and why. */
#pragma once

#include "base/error.h"
#include "diagnose/session.h"

/* Fills the session's report. */
bool scan_run(struct session *session, struct error *error);
