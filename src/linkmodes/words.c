/* Words of CC and its kin, and of the settings that nvcc prints. */
#include "linkmodes/words.h"

#include <ctype.h>
#include <string.h>

/* Returns where the word ended. An unclosed quote runs to the end. */
static const char *copy_word(const char *text, char *word)
{
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else if (*text == '\\' && quote != '\'' && text[1])
            *word++ = *++text;
        else
            *word++ = *text;
    }
    return text;
}

struct strings words_split(struct arena *arena, const char *text)
{
    struct strings words = {0};
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        char *word = arena_alloc(arena, strlen(text) + 1);
        text = copy_word(text, word);
        vec_add(arena, &words, word);
    }
    return words;
}
