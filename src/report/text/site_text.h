/* The site's own words, marked as such. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_site_advice(struct page *page, const struct strings *advice);
/* The end of a report: what is wrong with the site's file, then its contact. */
void text_site(struct page *page, const struct site *site);
