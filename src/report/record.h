/* The lines of a --collect file. */
#pragma once

#include "model/group.h"

#define RECORD_PREFIX "cudiag-record "

enum record_state { RECORD_WHOLE, RECORD_BLANK, RECORD_DAMAGED, RECORD_TOO_NEW };

/* To be appended in one write. */
const char *record_text(struct arena *arena, const struct run_record *record);
/* The record points into `line`, which is cut up, and into `arena`. */
enum record_state record_parse(struct arena *arena, char *line, struct run_record *record);
