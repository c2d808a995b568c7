/* The probe's part of the text report. */
#pragma once

#include "model/probe.h"
#include "report/text/page.h"

/* Called only if the probe was attempted. */
void text_probe(struct page *page, const struct probe *probe);
