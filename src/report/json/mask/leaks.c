/* In a program's text, every piece of an argument is a leak. cudiag's sentences share plain words
 * with arguments by chance (--threads, --no-exceptions). There, a leak is what quotes a leak in the
 * program's text, or a piece of an argument that cannot be prose. */
#include "report/json/mask/leaks.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { IN_ARGUMENT = 1, IN_PUBLIC = 2, IN_NAME = 4 };
enum { QUOTE_LENGTH = 8, SHORTEST_QUOTE = 3 };
enum { LONGEST_COINCIDENCE = 32 };

struct flagging {
    const struct piece_table *pieces;
    uint8_t flag;
};

struct covering {
    const struct piece_table *pieces;
    const char *text;
    bool *leaked;
    bool *spanned; /* in a sentence: by any piece, across blanks and prose too */
};

static void expect_piece(void *context, const struct piece *piece)
{
    struct leaks *leaks = context;
    piece_place(leaks->arena, &leaks->pieces, piece->key);
}

static void flag_piece(void *context, const struct piece *piece)
{
    const struct flagging *flagging = context;
    uint8_t *flags = piece_find(flagging->pieces, piece->key);
    if (flags)
        *flags |= flagging->flag;
}

void leaks_expect_text(struct leaks *leaks, const char *text)
{
    pieces_shown(text, expect_piece, leaks);
}

void leaks_add_argument(struct leaks *leaks, const char *argument)
{
    pieces_held(argument, flag_piece, &(struct flagging){&leaks->pieces, IN_ARGUMENT});
}

void leaks_add_public(struct leaks *leaks, const char *text)
{
    pieces_shown(text, flag_piece, &(struct flagging){&leaks->pieces, IN_PUBLIC});
}

void leaks_add_name(struct leaks *leaks, const char *name)
{
    pieces_shown(name, flag_piece, &(struct flagging){&leaks->pieces, IN_NAME});
}

static uint8_t flags_of(const struct covering *covering, const struct piece *piece)
{
    const uint8_t *flags = piece_find(covering->pieces, piece->key);
    return flags ? *flags : 0;
}

static void cover_in_foreign_text(void *context, const struct piece *piece)
{
    const struct covering *covering = context;
    if ((flags_of(covering, piece) & ~IN_NAME) == IN_ARGUMENT)
        memset(covering->leaked + piece->start, true, piece->end - piece->start);
}

static void cover_in_sentence(void *context, const struct piece *piece)
{
    const struct covering *covering = context;
    size_t length = piece->end - piece->start;
    if (piece->weak || flags_of(covering, piece) != IN_ARGUMENT)
        return;
    memset(covering->spanned + piece->start, true, length);
    if (!memchr(covering->text + piece->start, ' ', length))
        memset(covering->leaked + piece->start, true, length);
}

/* To whole words, which also keeps UTF-8 whole. */
static void widen(const char *text, size_t length, bool *leaked)
{
    for (size_t at = 1; at < length; at++)
        leaked[at] |= leaked[at - 1] && (!piece_at_boundary(text, at) || (text[at] & 0xc0) == 0x80);
    for (size_t at = length; at-- > 1;)
        leaked[at - 1] |= leaked[at] && (!piece_at_boundary(text, at) || (text[at] & 0xc0) == 0x80);
}

static void remember(struct leaks *leaks, const char *text, size_t length, const bool *leaked)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < length && length <= QUOTE_LENGTH; i++)
        bits |= leaked[i] << i;
    if (bits)
        *piece_place(leaks->arena, &leaks->quotes, piece_key(text, length)) |= bits;
}

/* A sentence may quote any stretch of the text, the whole of a short one, or a path's last part. */
static void remember_quotes(struct leaks *leaks, const char *text, size_t length,
                            const bool *leaked)
{
    size_t base = path_base(text) - text;
    for (size_t at = 0; at + QUOTE_LENGTH <= length; at++)
        remember(leaks, text + at, QUOTE_LENGTH, leaked + at);
    remember(leaks, text, length, leaked);
    remember(leaks, text + base, length - base, leaked + base);
}

void leaks_in_foreign_text(struct leaks *leaks, const char *text, bool *leaked)
{
    size_t length = strlen(text);
    pieces_shown(text, cover_in_foreign_text,
                 &(struct covering){&leaks->pieces, text, leaked, NULL});
    widen(text, length, leaked);
    remember_quotes(leaks, text, length, leaked);
}

static bool is_prose(const char *word, size_t length)
{
    size_t at = *word == '(';
    if (!isalpha((unsigned char)word[at++]))
        return false;
    while (islower((unsigned char)word[at]) || word[at] == '-' || word[at] == '\'')
        at++;
    size_t punctuation = strspn(word + at, ".,:;)");
    return punctuation <= 2 && at + punctuation == length;
}

static void spare_prose(const char *text, size_t length, bool *leaked)
{
    for (size_t at = 0, word; at < length; at += word + 1) {
        word = strcspn(text + at, " ");
        if (is_prose(text + at, word))
            memset(leaked + at, false, word);
    }
}

static void cover_long_spans(const bool *spanned, size_t length, bool *leaked)
{
    for (size_t at = 0, run = 0; at <= length; at++) {
        if (!spanned[at] && run > LONGEST_COINCIDENCE)
            memset(leaked + at - run, true, run);
        run = spanned[at] ? run + 1 : 0;
    }
}

static void cover_quotes(const struct leaks *leaks, const char *text, size_t length, bool *leaked)
{
    for (size_t at = 0; at < length; at++)
        for (size_t size = SHORTEST_QUOTE; size <= QUOTE_LENGTH && at + size <= length; size++) {
            bool fits = size == QUOTE_LENGTH ||
                        (piece_at_boundary(text, at) && piece_at_boundary(text, at + size));
            const uint8_t *bits =
                fits ? piece_find(&leaks->quotes, piece_key(text + at, size)) : NULL;
            for (size_t i = 0; bits && i < size; i++)
                leaked[at + i] |= *bits >> i & 1;
        }
}

void leaks_in_sentence(const struct leaks *leaks, const char *text, bool *leaked)
{
    size_t length = strlen(text);
    SCRATCH_ARENA(scratch);
    bool *spanned = arena_alloc(&scratch, length + 1);
    pieces_shown(text, cover_in_sentence,
                 &(struct covering){&leaks->pieces, text, leaked, spanned});
    spare_prose(text, length, leaked);
    cover_long_spans(spanned, length, leaked);
    cover_quotes(leaks, text, length, leaked);
    widen(text, length, leaked);
}
