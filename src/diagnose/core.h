/* --core: the process comes from a core file, and all that is known of its node from there too. */
#pragma once

#include "diagnose/session.h"

bool core_observe(struct session *session, struct error *error);
