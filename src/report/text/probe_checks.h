/* The checks of --probe=full, below their GPU's line. */
#pragma once

#include "model/probe.h"
#include "report/text/page.h"

/* "passed", and how many checks have a warning or were not done. */
void text_put_passed(struct page *page, const struct probe_device *device);
/* Those that are ok only if `lists_all`. */
void text_probe_checks(struct page *page, const struct probe_device *device, bool lists_all);
