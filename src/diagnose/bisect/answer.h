/* What the search has shown, as evidence. */
#pragma once

#include "diagnose/bisect/changes.h"
#include "diagnose/session.h"

/* Completes the report's bisection, which has its state. `good` may be NULL. */
void answer_write(struct session *session, const struct setting_changes *changes,
                  const struct search *search, const struct good_settings *good,
                  const struct accesses *first_run);
