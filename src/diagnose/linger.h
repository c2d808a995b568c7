/* A rank whose time has run out waits for the others to report too. */
#pragma once

#include "diagnose/session.h"

/* After its own report. Returns at once in any other run. */
void linger_for_other_ranks(const struct session *session);
