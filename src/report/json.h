/* The JSON report. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

enum { REPORT_SCHEMA = 1 };

const char *json_report_text(struct arena *arena, const struct report *report);
bool json_report_read(struct arena *arena, const char *text, size_t size, struct report *report,
                      struct error *error);
