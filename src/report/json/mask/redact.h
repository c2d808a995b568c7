/* --redact */
#pragma once

#include "model/finding.h"

/* A copy without the arguments, the user's name and the home folder. */
struct report redact_report(struct arena *arena, const struct report *report);
bool redact_was_done(const struct report *report);
bool redact_has_mask(const char *text);
