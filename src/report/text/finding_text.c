/* Its headline, evidence and fixes, in every kind of report. */
#include "report/text/finding_text.h"

void text_finding(struct page *page, const struct finding *finding)
{
    static const char *const labels[] = {"note", "warning", "error"};
    static const enum style styles[] = {STYLE_BOLD, STYLE_WARNING, STYLE_BAD};
    page_put(page, styles[finding->severity], "%s[%s]", labels[finding->severity], finding->id);
    page_put(page, STYLE_BOLD, ": %s", finding->summary);
    page_end_line(page);
    vec_each (line, &finding->evidence)
        page_line(page, "  %s", *line);
    vec_each (line, &finding->fix) {
        page_put(page, STYLE_GOOD, "  fix:");
        page_line(page, " %s", *line);
    }
    if (finding->fix_verified != TRIAL_NOT_TRIED)
        page_line(page, "  tried: with this fix the program %s",
                  finding->fix_verified == TRIAL_WORKED ? "succeeds" : "still fails");
    page_put(page, STYLE_FAINT, "  more: cudiag --explain=%s", finding->id);
    page_end_line(page);
}
