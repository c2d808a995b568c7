/* srun keeps the lines of different tasks apart only up to 1024 bytes. So each line is "cudiag",
 * the node, a mark and a short piece of text. */
#include "job/answers.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

#define PREFIX "cudiag "

enum { PIECE = 700 };
enum mark { MARK_PIECE = '+', MARK_LAST_PIECE = '=', MARK_UNSEEN = '?', MARK_END = '.' };

static void add_line(struct arena *arena, struct strings *lines, const char *node, enum mark mark,
                     const char *text)
{
    vec_add(arena, lines, arena_printf(arena, PREFIX "%s %c%.*s\n", node, mark, PIECE, text));
}

const char *answer_text(struct arena *arena, const struct answer *answer)
{
    struct strings lines = {0}, records = text_split(arena, answer->records, "\n");
    vec_each (record, &records)
        for (size_t length = strlen(*record), done = 0; done < length; done += PIECE)
            add_line(arena, &lines, answer->node,
                     length - done > PIECE ? MARK_PIECE : MARK_LAST_PIECE, *record + done);
    vec_each (what, &answer->unseen)
        add_line(arena, &lines, answer->node, MARK_UNSEEN, text_printable(arena, *what));
    add_line(arena, &lines, answer->node, MARK_END, "");
    return strings_join(arena, &lines, "");
}

struct partial_answer {
    struct strings pieces, unseen;
};

struct answers answers_read(struct arena *arena, const char *text)
{
    SCRATCH_ARENA(scratch);
    struct answers answers = {0};
    struct map by_node = {0};
    for (char *rest = arena_strdup(&scratch, text), *line; (line = strsep(&rest, "\n"));) {
        char *piece = text_starts(line, PREFIX) ? line + strlen(PREFIX) : NULL,
             *node = strsep(&piece, " ");
        if (!piece || !*piece)
            continue;
        void **place = map_place(&scratch, &by_node, node);
        struct partial_answer *answer = *place =
            *place ? *place : arena_alloc(&scratch, sizeof *answer);
        char mark = *piece++;
        if (mark == MARK_PIECE || mark == MARK_LAST_PIECE)
            vec_add(&scratch, &answer->pieces, piece);
        if (mark == MARK_LAST_PIECE)
            vec_add(&scratch, &answer->pieces, "\n");
        if (mark == MARK_UNSEEN)
            vec_add(arena, &answer->unseen, arena_strdup(arena, piece));
        if (mark == MARK_END)
            vec_add(arena, &answers,
                    {arena_strdup(arena, node), strings_join(arena, &answer->pieces, ""),
                     answer->unseen});
    }
    return answers;
}
