/* The lines of a --collect file. */
#pragma once

#include <stdio.h>

#include "report/json/record_head.h"

enum { RECORD_SNIFFED = 64 };

/* What lasts from one file to the next. Ready for use when zeroed. */
struct record_reader {
    char *bytes;
    struct record_heads heads;
};

/* Whether a file that begins so holds records. RECORD_SNIFFED bytes of it are enough. */
bool record_is_at_start(const char *bytes, size_t size);
/* To be appended in one write. */
const char *record_text(struct arena *arena, const struct run_record *record);
/* Gives `take` each whole record, which lasts for that call, and counts the lines by state.
 * The file must be newly opened. */
void record_read_all(struct record_reader *reader, FILE *file,
                     void (*take)(void *context, const struct run_record *record), void *context,
                     int counts[RECORD_STATES]);
void record_reader_free(struct record_reader *reader);
