/* Other lines are passed over, since drivers and preloaded libraries print what they like. */
#include "linkmodes/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void set_field(struct arena *arena, struct transcript *transcript, const char *key,
                      const char *value)
{
    if (text_equal(key, "step"))
        transcript->step = value;
    else if (text_equal(key, "device"))
        transcript->device = value;
    else if (text_equal(key, "problem") || text_equal(key, "advice"))
        vec_add(arena, &transcript->problems, value);
    else if (text_equal(key, "remark"))
        transcript->remark = value;
    else if (text_equal(key, "code"))
        transcript->code = (int)strtol(value, NULL, 10);
    else if (text_equal(key, "relative_error"))
        transcript->relative_error = strtod(value, NULL);
    else if (text_equal(key, "correct"))
        transcript->correct = true;
}

struct transcript transcript_read(struct arena *arena, const char *output)
{
    static const char prefix[] = "cudiag-link ";
    struct transcript transcript = {0};
    struct strings lines = text_split(arena, output, "\n");
    vec_each (line, &lines) {
        const char *equals = text_starts(*line, prefix) ? strchr(*line, '=') : NULL;
        if (!equals)
            continue;
        const char *key = *line + strlen(prefix);
        set_field(arena, &transcript, arena_strndup(arena, key, equals - key), equals + 1);
    }
    return transcript;
}
