/* The JSON report. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "model/finding.h"

enum { REPORT_SCHEMA = 1 };

const char *json_report_text(struct arena *arena, const struct report *report);
bool json_report_read(struct arena *arena, const char *text, size_t size, struct report *report,
                      struct error *error);

json_t *json_report_tree(const struct report *report);
bool json_report_from_tree(struct arena *arena, const json_t *root, struct report *report,
                           struct error *error);
/* Frees the value. Only the compact layout has no newline at its end. */
const char *json_take_text(struct arena *arena, json_t *value, size_t layout);
