/* The lines of a --collect file. */
#pragma once

#include <stdio.h>

#include "model/group.h"

enum { RECORD_SNIFFED = 64 };

enum record_state { RECORD_WHOLE, RECORD_DAMAGED, RECORD_TOO_NEW, RECORD_STATES };

/* Whether a file that begins so holds records. RECORD_SNIFFED bytes of it are enough. */
bool record_is_at_start(const char *bytes, size_t size);
/* To be appended in one write. */
const char *record_text(struct arena *arena, const struct run_record *record);
/* Gives `take` each whole record, which lasts for that call, and counts the lines by state. */
void record_read_all(FILE *file, void (*take)(void *context, const struct run_record *record),
                     void *context, int counts[RECORD_STATES]);
