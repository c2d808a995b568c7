/* Quotation is ignored: what one shell leaves alone, eval, trap or another shell may expand. */
#include "host/script/expansions.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

struct piece {
    const char *start;
    size_t length;
};

static void add_words(struct arena *arena, struct names *words, struct piece piece)
{
    SCRATCH_ARENA(scratch);
    for (size_t at = 0, length; at < piece.length; at += MAX(length, 1))
        if ((length = text_name_length(piece.start + at)))
            names_add(arena, words, arena_strndup(&scratch, piece.start + at, length));
}

void expansions_add_words(struct arena *arena, struct names *words, const char *text)
{
    add_words(arena, words, (struct piece){text, strlen(text)});
}

/* The text whose words are expanded by what begins at `at`. make's $(NAME) looks like a shell's
 * command, and to keep a variable of that name does no harm. */
static struct piece expanded_at(const char *at)
{
    /* Between these a name needs no dollar sign. */
    static const char *const brackets[][2] = {
        {"((", "\n"},  {"$((", "\n"},          {"[[ ", "\n"},        {"$(value ", ")\n"},
        {"${", "}\n"}, {"$(printenv ", ")\n"}, {"`printenv ", "`\n"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++)
        if (*at == *brackets[i][0] && text_starts(at, brackets[i][0])) {
            at += strlen(brackets[i][0]);
            return (struct piece){at, strcspn(at, brackets[i][1])};
        }
    if (*at++ != '$')
        return (struct piece){at, 0};
    at += strspn(at, "(#?~=^+");
    return (struct piece){at, text_name_length(at)};
}

void expansions_find(struct arena *arena, struct names *variables, const char *text)
{
    /* Where a name is computed, it may be any word. */
    if (strstr(text, "${!") || strstr(text, "\\$$"))
        return expansions_add_words(arena, variables, text);
    for (const char *at = text; *at;) {
        const char *first = at == text || at[-1] == '\n' ? at + strspn(at, " \t") : "";
        struct piece piece =
            *first == '#' ? (struct piece){strchrnul(first, '\n'), 0} : expanded_at(at);
        add_words(arena, variables, piece);
        at = piece.start + piece.length;
    }
}
