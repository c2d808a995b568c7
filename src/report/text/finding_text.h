/* The parts that every kind of text report has. */
#pragma once

#include "model/finding.h"
#include "report/text/page.h"

void text_finding(struct page *page, const struct finding *finding);
/* A line for each distinct enumerated value. */
void text_unknowns(struct page *page, const struct unknowns *unknowns);
