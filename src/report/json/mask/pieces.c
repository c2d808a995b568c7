/* A text shows a part of another by one of these:
 * - PIECE_LENGTH bytes in a row;
 * - as many letters and digits, whatever stands between them;
 * - a word of four or five bytes, or a shorter one beside a cut, from anywhere in the other;
 * - a word of three that is a word there too.
 * Both texts are read as they are, and again after each layer of escapes is removed. */
#include "report/json/mask/pieces.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "report/json/mask/unescape.h"

enum { SHORTEST_WORD = 3, ESCAPE_LAYERS = 3, FIRST_CAPACITY = 1024 };
/* A text of this length may have been cut to fit a buffer, without a mark. */
enum { BUFFER_LENGTH = 255 };

#define WHOLE_WORD (UINT64_C(1) << 63)
#define ELLIPSIS "\u2026"

struct walk {
    struct unescaped view;
    piece_visitor *visit;
    void *context;
};

uint64_t piece_key(const char *bytes, size_t length)
{
    uint64_t key = 0;
    for (size_t i = 0; i < length; i++)
        key = key << 8 | (unsigned char)bytes[i];
    return key;
}

/* Beyond ASCII all are letters but U+2000 to U+203F: the quotes, the dashes and the ellipsis. */
bool piece_in_word(const char *text, size_t at)
{
    if (!(text[at] & 0x80))
        return isalnum((unsigned char)text[at]);
    for (size_t back = 0; back <= 2 && back <= at; back++)
        if (text_starts(text + at - back, "\xe2\x80"))
            return false;
    return true;
}

bool piece_at_boundary(const char *text, size_t at)
{
    return !at || !piece_in_word(text, at - 1) || !piece_in_word(text, at);
}

static void emit(const struct walk *walk, struct piece piece)
{
    unescaped_span(&walk->view, &piece.start, &piece.end);
    walk->visit(walk->context, &piece);
}

static void emit_bytes(const struct walk *walk, size_t start, size_t length, uint64_t tag,
                       bool weak)
{
    emit(walk, (struct piece){piece_key(walk->view.text + start, length) | tag, start,
                              start + length, weak});
}

static void emit_runs(const struct walk *walk)
{
    const char *text = walk->view.text;
    size_t starts[PIECE_LENGTH], letters = 0;
    uint64_t key = 0;
    for (size_t at = 0; at < walk->view.length; at++) {
        if (at + PIECE_LENGTH <= walk->view.length)
            emit_bytes(walk, at, PIECE_LENGTH, 0, false);
        if (!piece_in_word(text, at))
            continue;
        key = (key << 8 | (unsigned char)text[at]) & ((UINT64_C(1) << 8 * PIECE_LENGTH) - 1);
        starts[letters++ % PIECE_LENGTH] = at;
        if (letters >= PIECE_LENGTH && at + 1 - starts[letters % PIECE_LENGTH] > PIECE_LENGTH)
            emit(walk, (struct piece){key, starts[letters % PIECE_LENGTH], at + 1, false});
    }
}

static bool is_word(const struct unescaped *view, size_t start, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (isspace((unsigned char)view->text[start + i]))
            return false;
    return piece_at_boundary(view->text, start) && piece_at_boundary(view->text, start + length);
}

static bool is_beside_cut(const struct unescaped *view, size_t start, size_t end)
{
    static const char *const marks[] = {"...", ELLIPSIS, "***", NULL};
    enum { MARK_LENGTH = 3 };
    const char *text = view->text;
    return (piece_in_word(text, start) && start >= MARK_LENGTH &&
            text_starts_any(text + start - MARK_LENGTH, marks)) ||
           (piece_in_word(text, end - 1) &&
            (text_starts_any(text + end, marks) || (!text[end] && end >= BUFFER_LENGTH)));
}

static void emit_short_pieces(const struct walk *walk, bool held)
{
    const struct unescaped *view = &walk->view;
    for (size_t start = 0; start < view->length; start++)
        for (size_t length = 1; length < PIECE_LENGTH && start + length <= view->length; length++) {
            bool word = (!held || length == SHORTEST_WORD) && is_word(view, start, length);
            bool cut = !held && word && is_beside_cut(view, start, start + length);
            if (held || cut || (word && length > SHORTEST_WORD))
                emit_bytes(walk, start, length, 0, !cut);
            if (word && length == SHORTEST_WORD)
                emit_bytes(walk, start, length, WHOLE_WORD, true);
        }
}

static void walk_layers(const char *text, bool held, piece_visitor *visit, void *context)
{
    SCRATCH_ARENA(scratch);
    struct walk walk = {{text, strlen(text), NULL}, visit, context};
    int layers = 0;
    do {
        emit_runs(&walk);
        emit_short_pieces(&walk, held);
    } while (layers++ < ESCAPE_LAYERS && unescape(&scratch, &walk.view));
}

void pieces_shown(const char *text, piece_visitor *visit, void *context)
{
    walk_layers(text, false, visit, context);
}

void pieces_held(const char *text, piece_visitor *visit, void *context)
{
    walk_layers(text, true, visit, context);
}

/* No key is 0, since no text holds a NUL. */
static size_t slot_of(const struct piece_table *table, uint64_t key)
{
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - __builtin_ctzll(table->capacity));
    while (table->keys[slot] && table->keys[slot] != key)
        slot = (slot + 1) & (table->capacity - 1);
    return slot;
}

uint8_t *piece_find(const struct piece_table *table, uint64_t key)
{
    if (!table->count)
        return NULL;
    size_t slot = slot_of(table, key);
    return table->keys[slot] ? &table->values[slot] : NULL;
}

static void grow(struct arena *arena, struct piece_table *table)
{
    struct piece_table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->keys = arena_alloc(arena, table->capacity * sizeof *table->keys);
    table->values = arena_alloc(arena, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.keys[i]) {
            size_t slot = slot_of(table, old.keys[i]);
            table->keys[slot] = old.keys[i];
            table->values[slot] = old.values[i];
        }
}

uint8_t *piece_place(struct arena *arena, struct piece_table *table, uint64_t key)
{
    if (2 * table->count >= table->capacity)
        grow(arena, table);
    size_t slot = slot_of(table, key);
    table->count += !table->keys[slot];
    table->keys[slot] = key;
    return &table->values[slot];
}
