/* Each line of a text has the mark, so that none can pass for one of cudiag's. */
#include "report/text/site_text.h"

#include <string.h>

#include "base/text.h"

static void marked_lines(struct page *page, const char *mark, const char *text)
{
    struct strings lines = text_split(page->arena, text, "\n");
    vec_each (line, &lines) {
        page_put(page, STYLE_GOOD, "%s", mark);
        page_line(page, " %.*s", (int)strlen(*line) - text_ends(*line, "\r"), *line);
    }
}

void text_site_advice(struct page *page, const struct strings *advice)
{
    vec_each (say, advice)
        marked_lines(page, "  site:", *say);
}

void text_site(struct page *page, const struct site *site)
{
    if (site->problems.count || site->contact)
        page_end_line(page);
    vec_each (problem, &site->problems) {
        page_put(page, STYLE_WARNING, "site file:");
        page_line(page, " %s: %s", site->file ? site->file : "?", *problem);
    }
    if (site->contact)
        marked_lines(page, "site contact:", site->contact);
}
