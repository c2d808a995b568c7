/* ld.so prints with one writev from an array on its stack, which is still there when it exits.
 * The pieces are: the program's name, ": ", several more, and a newline. */
#include "trace/loader_message.h"

#include <string.h>

#include "base/text.h"

enum { DEPTH = 8192, PIECE_LIMIT = 24, FEWEST_PIECES = 5, TEXT_LIMIT = 4096 };

/* NULL unless the struct iovec at this address describes text. */
static const char *piece_at(struct arena *arena, struct space *space, uint64_t address)
{
    uint64_t start = space_word(space, address),
             length = space_word(space, address + space->word_size);
    if (length >= TEXT_LIMIT || !space_mapping(space, start))
        return NULL;
    const char *text = length ? space_string(arena, space, start, length) : "";
    return text && strlen(text) == length ? text : NULL;
}

static const char *message_at(struct arena *arena, struct space *space, uint64_t address)
{
    struct strings pieces = {0};
    for (const char *piece; pieces.count < PIECE_LIMIT; address += 2 * space->word_size) {
        if (!(piece = piece_at(arena, space, address)) ||
            (pieces.count == 1 && !text_equal(piece, ": ")))
            return NULL;
        if (text_equal(piece, "\n"))
            return pieces.count >= FEWEST_PIECES ? strings_join(arena, &pieces, "") : NULL;
        vec_add(arena, &pieces, piece);
    }
    return NULL;
}

const char *loader_message_find(struct arena *arena, struct space *space, uint64_t sp)
{
    SCRATCH_ARENA(scratch);
    const char *message = NULL;
    for (uint64_t address = sp - DEPTH; !message && address < sp; address += space->word_size)
        message = message_at(&scratch, space, address);
    return arena_strdup(arena, message);
}
