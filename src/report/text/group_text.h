/* The text of reports that are made from other reports. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_groups(struct page *page, const struct report *report);
void text_differences(struct page *page, const struct report *report);
