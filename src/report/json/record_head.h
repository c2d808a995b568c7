/* The JSON object at the front of a record. */
#pragma once

#include "base/hash.h"
#include "model/group.h"

enum record_state { RECORD_WHOLE, RECORD_DAMAGED, RECORD_TOO_NEW, RECORD_STATES };

/* Those that have been parsed. Ready for use when zeroed. */
struct record_heads {
    struct arena arena;
    struct hash_table by_pattern;
    struct VEC(const struct run_record *) patterns;
    size_t parsed_bytes;
};

const char *record_head_text(struct arena *arena, const struct run_record *record);
/* Changes `text`. The record lasts as long as that, and until the next call. */
enum record_state record_head_read(struct record_heads *heads, char *text, size_t length,
                                   struct run_record *record);
void record_heads_free(struct record_heads *heads);
