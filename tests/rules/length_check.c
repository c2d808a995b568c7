/* Bounds seeded random findings, and checks what the reader is promised. Prints how many were left
 * whole, had lines shortened, and had lines left out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/length.h"

enum { FINDINGS = 3000, SCREEN_ROWS = 48, ROWS_BESIDE_FIXES = 16, CAVEATS = 3 };

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: not so that %s\n", __LINE__, #condition);                    \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* Its number is at both ends, and between them are characters of two bytes. */
static const char *random_line(struct arena *arena, unsigned *seed, size_t number)
{
    struct strings letters = {0};
    for (int count = rand_r(seed) % (rand_r(seed) % 6 ? 50 : 700); count; count--)
        vec_add(arena, &letters, "é");
    return arena_printf(arena, "%zu:%s:%zu", number, strings_join(arena, &letters, ""), number);
}

static struct finding random_finding(struct arena *arena, unsigned seed)
{
    struct finding finding = {.summary = random_line(arena, &seed, 0)};
    for (int count = rand_r(&seed) % 50; count; count--)
        vec_add(arena, &finding.evidence, random_line(arena, &seed, finding.evidence.count));
    for (int count = rand_r(&seed) % 6; count; count--)
        vec_add(arena, &finding.fix, random_line(arena, &seed, finding.fix.count));
    return finding;
}

static size_t rows_of(const char *const *lines, size_t count)
{
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += (strlen("  ") + strlen(lines[i]) + 79) / 80;
    return rows;
}

static size_t rows_above_fixes(const struct finding *finding)
{
    return rows_of(&finding->summary, 1) + rows_of(finding->evidence.at, finding->evidence.count);
}

static bool are_equal(struct arena *arena, const struct strings *a, const struct strings *b)
{
    return text_equal(strings_join(arena, a, "\n"), strings_join(arena, b, "\n"));
}

static void check_lines_kept(struct arena *arena, const struct strings *before,
                             const struct strings *after)
{
    size_t left_out = before->count - after->count, marker = after->count - CAVEATS - 1;
    for (size_t i = 0; i < after->count; i++) {
        const char *line = after->at[i];
        size_t number = left_out && i > marker ? i + left_out : i;
        REQUIRE(text_equal(line, text_printable(arena, line)));
        if (left_out && i == marker)
            REQUIRE(text_starts(line, arena_printf(arena, "(%zu more line", left_out + 1)));
        else if (!text_equal(line, "(1 more line: see -v)"))
            REQUIRE(strtoul(line, NULL, 10) == number &&
                    strtoul(strrchr(line, ':') + 1, NULL, 10) == number);
    }
}

int main(void)
{
    int whole = 0, shortened = 0, cut = 0;
    for (unsigned seed = 0; seed < FINDINGS; seed++) {
        SCRATCH_ARENA(arena);
        struct finding before = random_finding(&arena, seed), after = random_finding(&arena, seed);
        length_bound(&arena, &after);
        size_t fix_rows = rows_of(before.fix.at, before.fix.count);
        REQUIRE(are_equal(&arena, &before.fix, &after.fix));
        REQUIRE(rows_above_fixes(&after) + fix_rows <= SCREEN_ROWS ||
                rows_above_fixes(&after) <= ROWS_BESIDE_FIXES);
        check_lines_kept(&arena, &before.evidence, &after.evidence);
        if (rows_above_fixes(&before) + fix_rows <= SCREEN_ROWS) {
            REQUIRE(text_equal(before.summary, after.summary));
            REQUIRE(are_equal(&arena, &before.evidence, &after.evidence));
            whole++;
        } else if (after.evidence.count == before.evidence.count) {
            shortened++;
        } else {
            cut++;
        }
    }
    printf("%d %d %d\n", whole, shortened, cut);
    return 0;
}
