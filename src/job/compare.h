/* --compare: how a run that failed differs from one that did not. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

/* Fills a zeroed report with the bad run's, and the differences. */
bool compare_files(struct arena *arena, const char *good_path, const char *bad_path, bool redact,
                   struct report *report, struct error *error);
