/* Other lines are passed over, since drivers and preloaded libraries print what they like. */
#include "linkmodes/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void take(struct arena *arena, struct transcript *said, const char *key, const char *value)
{
    if (text_equal(key, "step"))
        said->step = value;
    else if (text_equal(key, "device"))
        said->device = value;
    else if (text_equal(key, "problem") || text_equal(key, "advice"))
        vec_add(arena, &said->problems, value);
    else if (text_equal(key, "remark"))
        said->remark = value;
    else if (text_equal(key, "code"))
        said->code = (int)strtol(value, NULL, 10);
    else if (text_equal(key, "relative_error"))
        said->relative_error = strtod(value, NULL);
    else if (text_equal(key, "correct"))
        said->correct = true;
}

struct transcript transcript_read(struct arena *arena, const char *output)
{
    static const char prefix[] = "cudiag-link ";
    struct transcript said = {0};
    struct strings lines = text_split(arena, output, "\n");
    vec_each (line, &lines) {
        const char *equals = text_starts(*line, prefix) ? strchr(*line, '=') : NULL;
        if (!equals)
            continue;
        const char *key = *line + strlen(prefix);
        take(arena, &said, arena_strndup(arena, key, equals - key), equals + 1);
    }
    return said;
}
