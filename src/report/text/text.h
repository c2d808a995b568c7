/* The text report. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_report(struct page *page, const struct report *report);
/* What a rank adds to its verdict once the probe has run. */
void text_sequel(struct page *page, const struct report *report, const char *earlier_id);
