/* cudiag's own troubles, one line each on standard error. */
#pragma once

#include "diagnose/session.h"

/* `session` is NULL if there is none yet. */
void complain(const struct session *session, const struct error *error);
/* Of a trouble that the run survives, with the rank and host if there is a launcher. */
void complain_and_go_on(const struct session *session, const struct error *error,
                        const char *consequence);
