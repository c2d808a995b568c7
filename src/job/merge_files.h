/* --report: saved reports, files of records and folders of both, as one report. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

struct merge_options {
    /* Each cause is masked by the secrets of its own run, which the merged report no longer knows.
     */
    bool redact;
    bool is_whole_job; /* the records are of all that runs on every node of a job */
};

/* Fills a zeroed report. One JSON report alone stays as it was saved. */
bool merge_files(struct arena *arena, const struct strings *paths, struct merge_options options,
                 struct report *report, struct error *error);
