/* The text of --scan. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_scan(struct page *page, const struct report *report);
