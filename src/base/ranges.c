/* A host is a prefix, its last number, and a suffix such as a domain. */
#include "base/ranges.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { DIGIT_LIMIT = 9 };

static unsigned byte_of(int number, int index)
{
    return ((unsigned)number ^ (unsigned)INT_MIN) >> index * CHAR_BIT & UCHAR_MAX;
}

static void sort_by_byte(const int *from, int *to, size_t count, int index)
{
    size_t places[UCHAR_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        places[byte_of(from[i], index) + 1]++;
    for (size_t byte = 1; byte <= UCHAR_MAX; byte++)
        places[byte] += places[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[places[byte_of(from[i], index)]++] = from[i];
}

/* A radix sort, which is linear in the ranks. */
static void sort(struct numbers *numbers)
{
    SCRATCH_ARENA(scratch);
    int *spare = arena_alloc(&scratch, numbers->count * sizeof *spare);
    for (int index = 0; index < (int)sizeof *spare; index += 2) {
        sort_by_byte(numbers->at, spare, numbers->count, index);
        sort_by_byte(spare, numbers->at, numbers->count, index + 1);
    }
}

static size_t count_ranges(const struct numbers *numbers)
{
    size_t count = numbers->count > 0;
    for (size_t i = 1; i < numbers->count; i++)
        count += numbers->at[i] - numbers->at[i - 1] > 1;
    return count;
}

static const char *padded_ranges(struct arena *arena, const struct numbers *numbers, int width)
{
    char *text = arena_alloc(arena, count_ranges(numbers) * 2 * (DIGIT_LIMIT + 3) + 1), *end = text;
    for (size_t first = 0, last; first < numbers->count; first = last + 1) {
        for (last = first;
             last + 1 < numbers->count && numbers->at[last + 1] - numbers->at[last] <= 1;)
            last++;
        end += sprintf(end, "%s%0*d", first ? "," : "", width, numbers->at[first]);
        if (numbers->at[last] > numbers->at[first])
            end += sprintf(end, "-%0*d", width, numbers->at[last]);
    }
    return text;
}

const char *ranges_of_numbers(struct arena *arena, struct numbers *numbers)
{
    sort(numbers);
    return padded_ranges(arena, numbers, 0);
}

struct host_name {
    const char *text, *suffix;
    int prefix_length, digits, number;
};

static struct host_name parse_host(const char *text)
{
    int end = (int)strcspn(text, "."), start;
    while (end > 0 && !isdigit((unsigned char)text[end - 1]))
        end--;
    for (start = end;
         start > 0 && isdigit((unsigned char)text[start - 1]) && end - start < DIGIT_LIMIT;)
        start--;
    return (struct host_name){text, text + end, start, end - start,
                              (int)strtol(text + start, NULL, 10)};
}

/* node9 and node10 go together, and so do node09 and node10, but not node9 and node09. */
static bool continues(const struct host_name *first, const struct host_name *next)
{
    bool padded = next->digits > 1 && next->text[next->prefix_length] == '0';
    return first->digits && next->digits && first->prefix_length == next->prefix_length &&
           strncmp(first->text, next->text, first->prefix_length) == 0 &&
           text_equal(first->suffix, next->suffix) &&
           (next->digits == first->digits || (next->digits > first->digits && !padded));
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

const char *ranges_of_hosts(struct arena *arena, struct strings *hosts)
{
    struct strings parts = {0};
    if (hosts->count)
        qsort(hosts->at, hosts->count, sizeof *hosts->at, by_name);
    for (size_t i = 0; i < hosts->count;) {
        struct numbers numbers = {0};
        struct host_name first = parse_host(hosts->at[i]), next = first;
        do
            vec_add(arena, &numbers, next.number);
        while (++i < hosts->count && (next = parse_host(hosts->at[i]), continues(&first, &next)));
        vec_add(arena, &parts,
                numbers.count == 1
                    ? first.text
                    : arena_printf(arena, "%.*s[%s]%s", first.prefix_length, first.text,
                                   padded_ranges(arena, &numbers, first.digits), first.suffix));
    }
    return strings_join(arena, &parts, ",");
}
