/* The first stage: run the program, attach to it, or predict how it would start. */
#pragma once

#include "diagnose/session.h"

/* Fills in the session's processes and their outcome. False means that cudiag itself failed. */
bool observe(struct session *session, struct error *error);
