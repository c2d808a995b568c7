/* The text of one finding. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_finding(struct page *page, const struct finding *finding);
