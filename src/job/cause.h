/* What a run leaves for the merge. Neither fills in the record's `report` or `pid`. */
#pragma once

#include "model/finding.h"

/* Of a judged report. */
struct run_record cause_record_end(struct arena *arena, const struct report *report);
/* Of a rank that is about to start. It stands for the rank if no other record follows. */
struct run_record cause_record_start(struct arena *arena, const struct report *report);
