/* A list is kept as the place of an earlier list, the model, and then as pieces. Each piece says
 * which bytes of the model come next, and has some of its own to follow them. Once those have taken
 * as much room as a whole list, the next list becomes the model. */
#include "job/similar_lists.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS };

struct piece {
    size_t from, copied, own;
    bool is_last;
};

static char *extend(struct growing_bytes *bytes, size_t size)
{
    if (bytes->size + size >= bytes->capacity)
        bytes->at = must_have(realloc(bytes->at, bytes->capacity = 2 * (bytes->size + size) + 1));
    bytes->size += size;
    return bytes->at + bytes->size - size;
}

/* As LEB128, since most are small. */
static void put_number(struct growing_bytes *bytes, size_t number)
{
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        *extend(bytes, 1) = (char)(number | MORE_DIGITS);
    *extend(bytes, 1) = (char)number;
}

static size_t take_number(const char **at)
{
    size_t number = 0;
    for (int shift = 0;; shift += DIGIT_BITS) {
        unsigned char digit = *(*at)++;
        number |= (size_t)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS)
            return number;
    }
}

static void put_piece(struct growing_bytes *kept, struct piece piece, const char *own)
{
    put_number(kept, piece.from);
    put_number(kept, piece.copied);
    put_number(kept, 2 * piece.own + piece.is_last);
    memcpy(extend(kept, piece.own), own, piece.own);
}

/* Where the model goes on like `next`, which is empty or starts with a tab, having parted from the
 * list at `from`. That is after the same property, unless some were added or left out. */
static size_t rejoin(const char *model, size_t length, size_t from, const char *next)
{
    const char *tab = memchr(model + from, '\t', length - from);
    size_t place = tab ? (size_t)(tab - model) : length;
    size_t name = *next ? 1 + strcspn(next + 1, "=\t") : 0;
    if (name <= length - place && memcmp(model + place, next, name) == 0)
        return place;
    tab = memmem(model, length, next, name);
    return tab ? (size_t)(tab - model) : place;
}

/* False if they take too much room. */
static bool put_differences(struct similar_lists *lists, const char *list, const char *end)
{
    size_t length = lists->model_length;
    for (size_t from = 0; lists->spent < length;) {
        const char *model = lists->kept.at + lists->model;
        size_t same =
            text_common_length(model + from, list, MIN(length - from, (size_t)(end - list)));
        const char *own = list + same;
        list = own == end ? end : strchrnul(own + !same, '\t');
        size_t next = own == end ? 0 : rejoin(model, length, from + same, list);
        /* Such as the rest of an address, after the node's number. */
        for (; list > own + !same && next && list[-1] == model[next - 1]; next--)
            list--;
        put_piece(&lists->kept, (struct piece){from, same, list - own, list == end}, own);
        lists->spent += list - own;
        if (list == end)
            return true;
        from = next;
    }
    return false;
}

size_t similar_lists_add(struct similar_lists *lists, const char *list)
{
    size_t place = lists->kept.size, length = strlen(list);
    put_number(&lists->kept, place - lists->model);
    if (put_differences(lists, list, list + length))
        return place;
    lists->kept.size = place;
    put_number(&lists->kept, 0);
    put_piece(&lists->kept, (struct piece){.own = length, .is_last = true}, list);
    lists->model = lists->kept.size - length;
    lists->model_length = length;
    lists->spent = 0;
    return place;
}

const char *similar_lists_get(struct similar_lists *lists, size_t place)
{
    const char *at = lists->kept.at + place, *model = lists->kept.at + place - take_number(&at);
    lists->rebuilt.size = 0;
    for (bool is_last = false; !is_last;) {
        size_t from = take_number(&at), copied = take_number(&at), own = take_number(&at);
        is_last = own % 2;
        own /= 2;
        memcpy(mempcpy(extend(&lists->rebuilt, copied + own), model + from, copied), at, own);
        at += own;
    }
    *extend(&lists->rebuilt, 1) = 0;
    return lists->rebuilt.at;
}

void similar_lists_clear(struct similar_lists *lists)
{
    lists->kept.size = lists->model = lists->model_length = 0;
}

void similar_lists_free(struct similar_lists *lists)
{
    free(lists->kept.at);
    free(lists->rebuilt.at);
}
