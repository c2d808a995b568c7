/* Sentences that are part of a standard interface. */
#include "model/last_words.h"

#include <string.h>

#include "base/text.h"

/* "Executable: PATH", and "execve(): PATH: REASON". */
const char *last_words_program_not_started(struct arena *arena, const struct last_words *words)
{
    static const char open_mpi[] = "Executable: ", slurm[] = "error: execve(): ";
    vec_each_reversed (line, &words->lines) {
        if (!*line)
            continue;
        const char *text = *line + strspn(*line, " "), *path = strstr(text, slurm);
        if (text_starts(text, open_mpi))
            return text + strlen(open_mpi) + strspn(text + strlen(open_mpi), " ");
        if (path && strchr(path += strlen(slurm), ':'))
            return arena_strndup(arena, path, strrchr(path, ':') - path);
    }
    return NULL;
}

const char *last_words_of_xerbla(const struct last_words *words)
{
    vec_each_reversed (line, &words->lines)
        if (*line && (strcasestr(*line, "on entry to ") || strstr(*line, " to routine ")) &&
            (strstr(*line, "illegal value") || strstr(*line, "was incorrect")))
            return *line + strspn(*line, " ");
    return NULL;
}
