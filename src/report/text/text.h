/* The text report, and --explain. */
#pragma once

#include "model/rule.h"
#include "report/text/page.h"

void text_report(struct page *page, const struct report *report);
/* What a rank adds to its verdict once the probe has run. */
void text_sequel(struct page *page, const struct report *report, const char *earlier_id);
void text_explanation(struct page *page, const struct rule *rule);
void text_rule_list(struct page *page);
