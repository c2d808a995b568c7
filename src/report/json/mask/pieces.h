/* The short pieces by which a part of one text is recognised in another, however it was cut, split,
 * wrapped or escaped. Each piece fits in a number, so the cost is linear in both texts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Fewer bytes than this are too often a part of some other word. */
enum { PIECE_LENGTH = 6 };

struct piece {
    uint64_t key;
    size_t start, end;
    bool weak; /* shorter than PIECE_LENGTH, and not beside a cut */
};

typedef void piece_visitor(void *context, const struct piece *piece);

/* Each piece that would be a sign of another text within this one. */
void pieces_shown(const char *text, piece_visitor *visit, void *context);
/* Each piece that some part of this text could show. */
void pieces_held(const char *text, piece_visitor *visit, void *context);

/* Of at most eight bytes. */
uint64_t piece_key(const char *bytes, size_t length);
/* Whether the byte at this offset belongs to a letter or a digit. */
bool piece_in_word(const char *text, size_t at);
/* Whether no word goes on across this offset. */
bool piece_at_boundary(const char *text, size_t at);

/* From keys to eight bits. Ready for use when zeroed. */
struct piece_table {
    uint64_t *keys;
    uint8_t *values;
    size_t count, capacity;
};

/* NULL if the key is absent. */
uint8_t *piece_find(const struct piece_table *table, uint64_t key);
uint8_t *piece_place(struct arena *arena, struct piece_table *table, uint64_t key);
