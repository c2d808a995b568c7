/* Colour and symbols follow the options, the terminal and the locale. */
#include "cli/draft.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "rules/ask.h"

/* By the locale's name: a static program cannot safely load the locale itself. */
static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            return strcasestr(value, "UTF-8") || strcasestr(value, "UTF8");
    }
    return false;
}

static bool wants_color(enum when when, const struct output *output)
{
    const char *veto = getenv("NO_COLOR");
    if (when != WHEN_AUTO)
        return when == WHEN_ALWAYS;
    return isatty(output->fd) && !(veto && *veto) && !text_equal(getenv("TERM"), "dumb");
}

void draft_begin(struct draft *draft, struct arena *arena, const struct options *options,
                 const struct output *output)
{
    draft->page = (struct page){.arena = arena,
                                .out = must_have(open_memstream(&draft->text, &draft->size)),
                                .color = wants_color(options->color, output),
                                .unicode = locale_is_utf8(),
                                .can_explain = rules_has_id,
                                .verbose = options->session.verbose,
                                .constructors = options->session.constructors,
                                .tree = options->session.tree,
                                .audit = options->session.audit};
}

bool draft_send(struct draft *draft, const struct output *output, struct error *error)
{
    fclose(draft->page.out);
    bool done = output_write(output, must_have(draft->text), error);
    free(draft->text);
    return done;
}
