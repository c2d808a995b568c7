/* --report: saved reports, files of records and folders of both, as one report. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

/* Fills a zeroed report. One JSON report alone stays as it was saved. With `redact`, each cause is
 * masked by the secrets of its own run, which the merged report no longer knows. */
bool merge_files(struct arena *arena, const struct strings *paths, bool redact,
                 struct report *report, struct error *error);
