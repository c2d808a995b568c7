/* --bisect: reruns a failing command with changes, until it has the least that gets past. */
#pragma once

#include "diagnose/bisect/good.h"
#include "diagnose/session.h"

/* Before the first run. `*good` stays NULL if no file was given. */
bool bisect_prepare(struct session *session, struct good_settings **good, struct error *error);
/* Once the report has been judged. It is judged again, with what the runs show. */
void bisect(struct session *session, const struct good_settings *good);
