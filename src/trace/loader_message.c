/* ld.so prints with one writev from an array on its stack, which is still there when it exits.
 * The pieces are mostly: the program's name, ": ", several more, and a newline. */
#include "trace/loader_message.h"

#include <string.h>

#include "base/text.h"

#define ISA_COMPLAINT ": CPU ISA level"

enum { DEPTH = 8192, PIECE_LIMIT = 24, FEWEST_PIECES = 5, TEXT_LIMIT = 4096 };

/* NULL unless the struct iovec at this address describes text. */
static const char *piece_at(struct arena *arena, struct memory *memory, uint64_t address)
{
    uint64_t start = memory_word(memory, address),
             length = memory_word(memory, address + memory->word_size);
    if (length >= TEXT_LIMIT || !memory_mapping(memory, start))
        return NULL;
    const char *text = length ? memory_string(arena, memory, start, length) : "";
    return text && strlen(text) == length ? text : NULL;
}

/* Whether the first two pieces are those of an error, a failed assertion or a refused CPU. */
static bool opens_message(const struct strings *pieces)
{
    return text_equal(pieces->at[1], ": ") ||
           text_equal(pieces->at[0], "Inconsistency detected by ld.so: ") ||
           text_starts(pieces->at[1], ISA_COMPLAINT);
}

static const char *message_at(struct arena *arena, struct memory *memory, uint64_t address)
{
    struct strings pieces = {0};
    for (const char *piece; pieces.count < PIECE_LIMIT; address += 2 * memory->word_size) {
        if (!(piece = piece_at(arena, memory, address)))
            return NULL;
        vec_add(arena, &pieces, piece);
        if (pieces.count == 2 && !opens_message(&pieces))
            return NULL;
        if (text_ends(piece, "\n")) {
            const char *text = strings_join(arena, &pieces, "");
            bool whole = pieces.count > FEWEST_PIECES ||
                         (pieces.count == 2 && text_starts(piece, ISA_COMPLAINT));
            return whole ? arena_strndup(arena, text, strlen(text) - 1) : NULL;
        }
    }
    return NULL;
}

const char *loader_message_find(struct arena *arena, struct memory *memory, uint64_t sp)
{
    SCRATCH_ARENA(scratch);
    const char *message = NULL;
    for (uint64_t address = sp - DEPTH; !message && address < sp; address += memory->word_size)
        message = message_at(&scratch, memory, address);
    return arena_strdup(arena, message);
}
