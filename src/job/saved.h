/* Opens a report that --json saved, in this release or another. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

/* These fill a zeroed report. The findings of one from release 1.0 get keys, actors and facts. */
bool saved_read(struct arena *arena, const char *text, size_t size, struct report *report,
                struct error *error);
bool saved_load(struct arena *arena, const char *path, struct report *report, struct error *error);
/* Its two steps, for a file that may be something else than a report. The first gives NULL on
 * failure. */
const char *saved_file_text(struct arena *arena, const char *path, size_t *size,
                            struct error *error);
bool saved_read_one(struct arena *arena, const char *path, const char *text, size_t size,
                    struct report *report, struct error *error);
/* For --for-node: the evidence of the one node that the report describes, or NULL. Names that node
 * in `prediction`. */
const struct evidence *saved_load_node(struct arena *arena, const char *path,
                                       struct report *prediction, struct error *error);
/* False for a scan, and for a report that was made from other reports. */
bool saved_is_one_run(const struct report *report);
const char *saved_why_not_one_run(const struct report *report);
/* For a report that takes only a part of another, and may be redacted later. */
void saved_keep_arguments(struct arena *arena, const struct report *from, struct report *to);
